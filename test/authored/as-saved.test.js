import { describe, expect, test } from 'vitest';
import { parseConfig } from '../../lib/authored/config.ts';
import { parseContract, parseSummary } from '../../lib/authored/paperwork/parse.ts';
import { parsePlan } from '../../lib/authored/plan/parse.ts';
import { formatLessons, parseLessons } from '../../lib/store/lessons.ts';

const LESSONS = [{ session: '20260301-101010-123', round: 1, text: 'Prices are whole cents.', paths: ['tax.js'] }];

/** By kind of file: a clean one, how it is read, and what it says. */
const FILES = {
  plan: [
    '# Rates\n\n## Acceptance Criteria\n\n1. Zones are priced\n2. Finance agrees\n\n## External Gates\n\n- AC-2: a sign-off\n',
    (text) => parsePlan(text, 'plan.md'),
    {
      criteria: [
        { id: 'AC-1', text: 'Zones are priced', line: 5 },
        { id: 'AC-2', text: 'Finance agrees', line: 6 },
      ],
      gates: [{ criterion: 'AC-2', reason: 'a sign-off' }],
    },
  ],
  contract: [
    '## Objective\n\nRound the total.\n\n## Done When\n\nIt adds up.\n',
    (text) => parseContract(text, 'contract.md').sections,
    [
      { name: 'Objective', text: 'Round the total.' },
      { name: 'Done When', text: 'It adds up.' },
    ],
  ],
  summary: [
    '## Findings\n\n- F-1: fixed: rounded once\n\n## Blocked By Invariant\n\n- Invariant: plan-byte-lock\n- Findings blocked: F-2\n',
    (text) => parseSummary(text, 'summary.md'),
    { claims: [{ id: 'F-1', kind: 'fixed', note: 'rounded once' }], blocked: { invariant: 'plan-byte-lock' } },
  ],
  config: [
    'max_rounds: 7\nqa:\n  scenarios:\n    lint: npm run lint\n',
    parseConfig,
    { max_rounds: 7, qa: { scenarios: { lint: { run: 'npm run lint' } } } },
  ],
  lessons: [formatLessons(LESSONS), parseLessons, LESSONS],
};

const SAVED = {
  CRLF: (text) => text.replaceAll('\n', '\r\n'),
  'bare CRs': (text) => text.replaceAll('\n', '\r'),
  'trailing spaces': (text) => text.replaceAll('\n', '  \n'),
  'no-break spaces': (text) => text.replaceAll(' ', '\u00a0'),
  'no final newline': (text) => text.trimEnd(),
};

describe.each(Object.entries(FILES))('a %s', (_, [text, read, expected]) => {
  test.each(Object.entries(SAVED))('with %s reads as a clean one', (_, save) => {
    expect(read(save(text))).toMatchObject(expected);
  });
});

test.each(['plan', 'contract', 'summary'])('a %s pasted from a terminal reads without its colours', (kind) => {
  const [text, read, expected] = FILES[kind];
  expect(read(text.replace(/^.+$/gm, '\u001b[32m$&\u001b[0m'))).toMatchObject(expected);
});
