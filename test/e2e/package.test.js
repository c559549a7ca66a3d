import { execFileSync } from 'node:child_process';
import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { publint } from 'publint';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { answer, blockedBlock, project } from '../support/loop.js';
import { createWorld, PROJECT } from '../support/world.js';

let source;
let packed;

/** npm alone runs with the caller's environment, since that is where its registry and cache are set. */
function npm(cwd, ...args) {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(GIT_|npm_(?!config_(registry|cache)$))/.test(name)),
  );
  return execFileSync('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], {
    cwd,
    env,
    encoding: 'utf8',
    stdio: 'pipe',
  });
}

// Packing builds, so it is done in a copy, where it cannot pull dist/ from under the other tests.
beforeAll(() => {
  source = createWorld();
  const listed = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: PROJECT,
    encoding: 'utf8',
  });
  for (const file of listed.split('\0').filter(Boolean)) cpSync(join(PROJECT, file), source.path(file));
  source.sh('git add -A && git commit -qm Sources');
  symlinkSync(join(PROJECT, 'node_modules'), source.path('node_modules'));
  [packed] = JSON.parse(npm(source.root, 'pack', '--json', '--pack-destination', source.top));
});
afterAll(() => source.remove());

test('the package holds only what it needs, and passes publint', async () => {
  const files = packed.files.map(({ path }) => path);
  expect(new Set(files.map((path) => path.split('/')[0]))).toEqual(
    new Set(['LICENSE', 'README.md', 'package.json', 'dist', 'hooks', 'templates']),
  );
  expect(files).toEqual(
    expect.arrayContaining(['dist/schemas/review.json', 'dist/schemas/config.json', 'dist/types/index.d.mts']),
  );
  expect((await publint({ pkgDir: source.root, pack: false })).messages).toEqual([]);
});

const ORIGINS = {
  'a tarball': () => join(source.top, packed.filename),
  'a git URL': () => `git+file://${source.root}`,
};

function install(origin, scope) {
  const world = project({
    linked: false,
    init: false,
    files: { '.gitignore': 'node_modules\n', 'package.json': '{"type": "module"}\n' },
  });
  if (scope === 'globally') {
    npm(world.top, 'install', '--global', '--prefix', world.top, ORIGINS[origin]());
    return world;
  }
  npm(world.root, 'install', '--no-save', ORIGINS[origin]());
  symlinkSync(execFileSync('sh', ['-c', 'command -v npx'], { encoding: 'utf8' }).trim(), join(world.bin, 'npx'));
  return Object.assign(world, { cli: (...args) => world.run('node_modules/.bin/rlcr-check', args) });
}

test.each(
  Object.keys(ORIGINS).flatMap((origin) => [
    [origin, 'locally'],
    [origin, 'globally'],
  ]),
)(
  'installed from %s %s, it runs a session to an allowed push',
  (origin, scope) => {
    const world = install(origin, scope);
    expect(world.cli('init').code).toBe(0);
    world.start();
    world.round(answer(), { extra: blockedBlock('AC-2') });
    const { commands } = world.exitReason();
    expect(commands[0]).toBe(scope === 'locally' ? 'npx rlcr-check cancel' : 'rlcr-check cancel');
    expect([world.push().code, world.paste(commands).code]).toEqual([1, 0]);
    world.round(answer({ prior: { 'F-1': 'fixed' } }));
    expect([world.finalize().code, world.push().code]).toEqual([0, 0]);
  },
  600_000,
);

test('the API is small, typed, and runs', () => {
  const world = install('a tarball', 'locally');
  world.accept();
  const program = `import * as api from 'rlcr-check';
const [session, { covered }] = [await api.status(), await api.verify({ rev: 'HEAD' })];
console.log(JSON.stringify([Object.keys(api), session?.exit_reason, covered]));\n`;
  world.write({ 'use.js': program, 'use.ts': program, 'misuse.ts': program.replace('exit_reason', 'exitReason') });
  expect(JSON.parse(world.run('node', ['use.js']).stdout)).toEqual([
    ['Refusal', 'status', 'verify'],
    'complete',
    false,
  ]);
  const typeCheck = (file) =>
    world.run(join(PROJECT, 'node_modules/.bin/tsc'), ['--noEmit', '--strict', '--module', 'nodenext', file]).out;
  expect([typeCheck('use.ts'), typeCheck('misuse.ts')]).toEqual([
    '',
    expect.stringContaining("'exitReason' does not exist"),
  ]);
});
