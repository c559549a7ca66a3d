// The shell shim answers for the guard on plain edits. It may never allow what the guard would not.
import { symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { project } from '../support/loop.js';

const ASKED = 'the shim asked the guard';
const LOCKED = ['docs/plan.md', 'spec/a.md', 'spec/deep/new.md', 'café.md', 'odd "name".md', 'app/[id]/a b.md'];
const TOOL_WRITTEN = ['.rlcr/config.yaml', '.rlcr/sessions/open.json', '.rlcr/receipts/r.md', '.git/rlcr/config'];
const LINKED = [
  'plan-link.md',
  'docs-link/plan.md',
  'src/up/docs/plan.md',
  'src/state/open.json',
  '../way-in/spec/a.md',
];
const FREE = ['src/cart.js', 'docs/plan.md.bak', 'specs/a.md', 'new/folder/file', '-n', 'app/[id]/page.js'];

function guardedWorld() {
  const files = Object.fromEntries(
    ['spec/a.md', 'café.md', 'odd "name".md', LOCKED.at(-1), FREE[0]].map((file) => [file, 'x']),
  );
  const world = project({ files, name: 'my repo' });
  expect(world.start('--lock', 'spec', ...LOCKED.slice(3)).code).toBe(0);
  const links = {
    'plan-link.md': 'docs/plan.md',
    'docs-link': 'docs',
    'src/up': '..',
    'src/state': '../.rlcr/sessions',
    '../way-in': 'my repo',
  };
  for (const [link, target] of Object.entries(links)) symlinkSync(target, world.path(link));
  world.write({ '.git/rlcr/shims/launch.sh': `cat >/dev/null; echo ${ASKED}` });
  const args = ['hook', 'pre-tool', '--host', 'claude'];
  return {
    world,
    shimAllows: (input) => world.run('sh', ['.git/rlcr/shims/agent-hook.sh', ...args], { input }).out === '',
    guardAllows: (input) => world.run('rlcr-check', args, { input }).out === '',
  };
}

/** Mostly the first, so that a payload is seldom odd in more than one way. */
const mostly = (usual, ...others) =>
  fc.oneof({ weight: 3, arbitrary: fc.constant(usual) }, { weight: 1, arbitrary: fc.constantFrom(...others) });

const same = (text) => text;
const SPELLINGS = mostly(
  same,
  (path) => `./${path}`,
  (path) => `src/../${path}`,
  (path) => `${path}/`,
  (path) => path.replace('/', '//'),
  (path) => path.replace('/', '/./'),
  (path) => path.normalize('NFD'),
  (path) => path.replace(/^\w+\//, ''),
);
const ENCODINGS = mostly(
  same,
  (json) => json.replace(/(?<=tool_input.*)\//g, '\\/'),
  (json) =>
    json.replace(/(?<=tool_input.*)(?<=[/"])[ps](?=lan|pec)/g, (letter) => `\\u00${letter.charCodeAt().toString(16)}`),
  (json) => json.replace(/[^ -~]/g, (letter) => `\\u${letter.charCodeAt().toString(16).padStart(4, '0')}`),
  (json) => JSON.stringify(JSON.parse(json), null, 1),
);
const MORE_INPUT = mostly(
  { content: 'const a = { "file_path": "src/cart.js", "command": "ls" };\n' },
  { command: 'rm docs/plan.md' },
  { file_path: 'docs/plan.md' },
  { notebook_path: 'docs/plan.md' },
  { patchText: '*** Begin Patch\n*** Delete File: docs/plan.md\n*** End Patch\n' },
  { input: '*** Begin Patch\n*** Delete File: docs/plan.md\n*** End Patch\n' },
  { workdir: 'docs' },
  { dir_path: 'spec' },
);

function payloads({ root }) {
  return fc
    .record({
      file: fc.oneof(...[LOCKED, TOOL_WRITTEN, LINKED, FREE].map((files) => fc.constantFrom(...files))),
      spell: SPELLINGS,
      prefix: fc.constantFrom('', `${root}/`),
      cwd: mostly(root, `${root}/docs`, `${root}/spec`, `${root}/../way-in`),
      key: mostly('file_path', 'path', 'filePath', 'notebook_path'),
      more: MORE_INPUT,
      encode: ENCODINGS,
    })
    .map(({ file, spell, prefix, cwd, key, more, encode }) =>
      encode(JSON.stringify({ session_id: 'chat', cwd, tool_input: { [key]: prefix + spell(file), ...more } })),
    );
}

test('the shim allows by itself only what the guard allows, and it does allow plain edits', () => {
  const { world, shimAllows, guardAllows } = guardedWorld();
  const edit = (file_path) => JSON.stringify({ cwd: world.root, tool_input: { file_path, content: '"path"\n' } });
  const refused = [...LOCKED, ...TOOL_WRITTEN, ...LINKED].map(edit);
  expect(refused.filter(guardAllows)).toEqual([]);
  expect(
    FREE.flatMap((file) => [file, world.path(file)])
      .map(edit)
      .filter(shimAllows),
  ).toHaveLength(2 * FREE.length);

  fc.assert(
    fc.property(payloads(world), (payload) => !shimAllows(payload) || guardAllows(payload)),
    { seed: 1, numRuns: Number(process.env.RUNS ?? 250), examples: refused.map((payload) => [payload]) },
  );
});
