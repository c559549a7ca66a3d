import { expect, test } from 'vitest';
import { parseContract, parseFinalizeSummary, parseSummary } from '../../lib/authored/paperwork/parse.ts';
import { parsePayload } from '../../lib/authored/qa-payload.ts';
import { checkUntouched } from '../../lib/loop/findings/blocked.ts';
import { checkContract, checkFinalize, isUnwritten } from '../../lib/loop/paperwork/checks.ts';
import { refusal } from '../authored/support.js';
import { blockedBlock } from '../support/loop.js';
import { play, sessionOf } from '../support/rules.js';

const codes = (problems) => problems.map(({ code, line }) => `${code}:${line}`);
const CONTRACT = '## Objective\nTotals.\n## Criteria\nAC-1\n## Done When\nThey add up.\n';

test.each([
  [CONTRACT, []],
  [CONTRACT.replace('## Criteria\nAC-1\n', ''), ['section-missing:1']],
  [CONTRACT.replace('AC-1', ''), ['section-empty:3']],
  [CONTRACT.replace('AC-1', '<!-- fill: which -->'), ['unfilled:4']],
  [CONTRACT.replace('AC-1', '[List them]'), ['unfilled:3']],
])('a contract needs each section, in its own words: %j', (text, expected) => {
  expect(codes(checkContract(parseContract(text, 'contract.md'), sessionOf()))).toEqual(expected);
});

test.each([
  ['bbbbbbbbbbbb and aaaaaaa', ['declaration-disagrees:9']],
  ['bbbbbbbbbbbb, aaaaaaa', []],
  ['aaaaaaa', ['declaration-disagrees:9']],
])('inherited work is declared as git has it, at any length and in any order: %s', (commits, expected) => {
  const inherited = { source_session: 'S0', off_loop_commits: ['a'.repeat(40), 'b'.repeat(40)] };
  const text = `${CONTRACT}## Inherited Work\n- Prior session: S0\n- Off-loop commits: ${commits}\n- Verification scope: full`;
  const problems = checkContract(parseContract(text, 'contract.md'), sessionOf({ 're-acceptance': inherited }));
  expect(codes(problems)).toEqual(expected);
});

test.each([
  ['Outcome: no-op', [], 'implementation', []],
  ['Outcome: no-op', ['a.js'], 'implementation', ['outcome-false:1']],
  ['Outcome: cosmetic', [], 'implementation', ['outcome-false:1']],
  ['All done.', [], 'implementation', ['outcome-missing:1']],
  ['Outcome: substantive', ['a.js'], 'implementation', []],
  ['Outcome: substantive', ['a.js'], 're-acceptance', ['justification-missing:1']],
  ['Outcome: substantive\n\nJustification: a cent was lost', ['a.js'], 're-acceptance', []],
])('%j is held against the changes %j in an %s', (text, changed, mode, expected) => {
  const summary = parseFinalizeSummary(text, 'finalize.md');
  expect(codes(checkFinalize(summary, sessionOf({ mode }), changed))).toEqual(expected);
});

test('a summary with only a blocked block counts as written', () => {
  const summaries = ['', blockedBlock('AC-1')].map((text) => parseSummary(text, 'summary.md'));
  expect(summaries.map(isUnwritten)).toEqual([true, false]);
});

test.each([
  ['AC-1', ['The blocked block would halt the loop, but it does not reach AC-2.']],
  ['AC-1, AC-2', []],
])('a block on %s must reach all that is unmet', (ids, expected) => {
  const summary = parseSummary(blockedBlock(ids), 'summary.md');
  const problems = checkUntouched(summary.blocked, summary, play(sessionOf()));
  expect(problems.map(({ message }) => message)).toEqual(expected);
});

test("a driver's results are read, and refused where they are not JSON or not of that shape", () => {
  const row = { id: 'checkout', result: 'pass', evidence: 'Saw the order.' };
  expect(parsePayload(JSON.stringify({ scenarios: [row] }), 'qa.json').scenarios).toMatchObject([row]);
  for (const text of ['{"scenarios": [', '{"scenarios": 3}']) {
    expect(refusal(() => parsePayload(text, 'qa.json'))).toEqual(['payload-invalid qa.json:undefined']);
  }
});
