import { expect, test } from 'vitest';
import { parsePlan } from '../../lib/authored/plan/parse.ts';
import { refusal } from './support.js';

const ids = (text) => parsePlan(text, 'plan.md').criteria.map(({ id }) => id);
const scenario = (id, yaml) => `### ${id}\nProse.\n\`\`\`yaml\n${yaml}\n\`\`\`\n`;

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
