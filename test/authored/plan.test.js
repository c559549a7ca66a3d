import { expect, test } from 'vitest';
import { parseConfig } from '../../lib/authored/config.ts';
import { parsePlan } from '../../lib/authored/plan/parse.ts';

const ids = (text) => parsePlan(text, 'plan.md').criteria.map(({ id }) => id);
const scenario = (id, yaml) => `### ${id}\nProse.\n\`\`\`yaml\n${yaml}\n\`\`\`\n`;

function refusal(read) {
  try {
    read();
  } catch ({ problems }) {
    return problems.map(({ code, file, line }) => `${code} ${file}:${line}`);
  }
}

test.each([
  ['- AC-1: One\n  - AC-1.1: Part\n- AC-2: Two', ['AC-1', 'AC-1.1', 'AC-2']],
  ['### AC-1 One\n\n### ac2. Two', ['AC-1', 'AC-2']],
  ['| Id | Text |\n|-|-|\n| R1 | One |\n| **R2** | Two |', ['R1', 'R2']],
  ['1. [ ] **AC-1**：一\r\n2. [x] `AC‑2` — two  \r\n', ['AC-1', 'AC-2']],
  ['AC-1: One\nAC-2: Two', ['AC-1', 'AC-2']],
  ['## Requirements\n- **R1** One\n\n## Notes\n- R2 holds the images\n- See AC-7', ['R1']],
  ['- AC-1: One\n\n```\n- AC-2: Quoted\n```\n<!-- - AC-3: Dropped -->', ['AC-1']],
  ['- AC-1: One\n\n--- Original Design Draft Start ---\n\n- AC-9: Old\n\n--- Original Design Draft End ---', ['AC-1']],
  ['# Just do it\n\n## Scenarios\n\n### A shopper pays\nA story.', ['PLAN']],
])('criteria of %j', (text, expected) => expect(ids(text)).toEqual(expected));

test('gates and scenarios, in the plan and beside it', () => {
  const text = `- AC-1: One\n- AC-2: Two\n\n## external gates\n* **ac-2**: a sign-off\n\n## SCENARIOS\n${scenario('a', 'covers: ac-1\nrun: ./a')}`;
  expect(parsePlan(text, 'plan.md', `# QA\n${scenario('b', 'covers: [AC-2]')}`)).toMatchObject({
    gates: [{ criterion: 'AC-2', reason: 'a sign-off' }],
    scenarios: [
      { id: 'a', covers: ['AC-1'], run: './a', file: 'plan.md' },
      { id: 'b', covers: ['AC-2'], file: 'plan.qa.md' },
    ],
  });
});

test.each([
  [scenario('a', 'covers: [AC-9]'), 'covers-unknown plan.md:6'],
  [scenario('a', 'covers: []') + scenario('a', 'covers: []'), 'scenario-duplicate plan.md:8'],
  [scenario('a', 'covers: []\nRun: x'), 'scenario-invalid plan.md:7'],
  [scenario('a', 'covers: []\nsurfaces: [*.js]'), 'scenario-invalid plan.md:7'],
  [scenario('a', 'entries: [../x.js]'), 'outside-repository plan.md:6'],
  [scenario('a', 'run: x').replace('yaml', ''), 'scenario-invalid plan.md:3'],
  ['## External Gates\n- AC-7: a sign-off', 'gate-unknown plan.md:4'],
  ['## External Gates\n- the owner signs', 'gate-unknown plan.md:4'],
])('a plan is refused at the line: %j', (text, expected) => {
  expect(refusal(() => parsePlan(`- AC-1: One\n## Scenarios\n${text}`, 'plan.md'))).toEqual([expected]);
});

test.each([
  ['- '.repeat(3000), 'too-deep'],
  ['> '.repeat(200), 'too-deep'],
  [Array.from({ length: 150 }, (_, at) => `${'  '.repeat(at)}- a`).join('\n'), 'too-deep'],
  ['*a _b '.repeat(5000), 'too-intricate'],
  ['[a\n'.repeat(20_000), 'too-intricate'],
  ['- a\n'.repeat(20_000), 'too-intricate'],
  ['a\n\n'.repeat(20_000), 'too-intricate'],
  ['|a'.repeat(20_000), 'too-intricate'],
  ['\\!'.repeat(70_000), 'too-intricate'],
  ['> a\n\n'.repeat(10_000), 'too-intricate'],
  ['a\n===\n'.repeat(10_000), 'too-intricate'],
  [`> a\n${'a\n'.repeat(20_000)}`, 'too-intricate'],
])('text that would take too long or too much memory is refused (%#)', (text, code) => {
  expect(refusal(() => parsePlan(text, 'plan.md'))[0]).toMatch(new RegExp(`^${code} plan.md:\\d+`));
  expect(ids(`# Plan\n\`\`\`\n${text}\n\`\`\``)).toEqual(['PLAN']);
});

test('a config with bare CRs and no-break spaces reads as a clean one', () => {
  expect(parseConfig('push:\r  require:\u00a0always\r').push.require).toBe('always');
});

test('a config may be empty, terse, or have its children commented out', () => {
  expect(parseConfig('')).toMatchObject({
    max_rounds: 25,
    push: { require: 'sessions', exempt: ['wip/*'], rebased: true },
  });
  expect(parseConfig('reviewer: codex\r\npush:\r\n  exempt: tmp/*  \r\nqa:\r\n  # ignore: []\r\n')).toMatchObject({
    reviewer: { name: 'codex' },
    push: { exempt: ['tmp/*'] },
  });
});

test.each([
  ['schema: 1\npush:\n  require: never', 'config-invalid .rlcr/config.yaml:3'],
  ['schema: 1\nmax_round: 3', 'config-invalid .rlcr/config.yaml:2'],
  ['push:\n\trequire: always', 'config-invalid .rlcr/config.yaml:2'],
  ['schema: 2', 'newer-schema .rlcr/config.yaml:undefined'],
])('a config is refused at the line: %j', (text, expected) =>
  expect(refusal(() => parseConfig(text))).toEqual([expected]),
);
