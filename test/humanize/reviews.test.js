import { describe, expect, test } from 'vitest';
import { readReview } from '../../lib/humanize/prose/review.ts';

const read = (text) => readReview(text, 'review.md');
const titles = (text) => read(text).findings.map(({ title }) => title);
const TALLY = '\n\nACs: 2/4 addressed | Forgotten items: 0 | Unjustified deferrals: 0\n';
const [A, B] = ['The cache is never cleared', 'Retries ignore the deadline'];

describe('two findings are read as two', () => {
  test.each(
    Object.entries({
      'bold titles and indented bodies': `## Mainline Gaps\n\n1. **${A}.**\n   It grows.\n\n2. **${B}.**\n   They go on.`,
      'unindented bullets': `## Findings\n1. ${A}\n- Evidence: \`a.ts:1\`\n- It grows.\n\n2. ${B}\n- They go on.`,
      'every item numbered 1': `## Findings\n1. ${A}.\n\nIt grows.\n\n1. ${B}.\n\nThey go on.`,
      'an item run into the paragraph above': `## Findings\n1. ${A}.\n\nFix: evict old keys.\n2. ${B}.`,
      'severity leads': `**Findings**\n1. High: ${A}.\n2. [medium] ${B}.`,
      'severity headings': `## Findings\n### BLOCKER 1. ${A}\nIt grows.\n### Accepted: logging\nFine.\n### HIGH 2. ${B}\nThey go on.`,
      'severity groups': `## Findings\n### Critical\n- ${A}.\n### Medium\n- ${B}.\n### Nits\n- A typo.`,
      'finding headings at the level of their section': `## Findings\n## [P1] ${A}\nIt grows.\n## [P2] ${B}\nThey go on.\n## Tests Run\n- none failed`,
      'finding headings with no section': `# Review\n## Finding 1: ${A}\n### Evidence\nIt grows.\n### Required Fix\n1. Evict.\n## Finding 2: ${B}\nThey go on.`,
      'a heading to each gap': `## Mainline Gap 1: ${A}\nIt grows.\n## Mainline Gap 2: ${B}\nThey go on.\n## Queued Side Issue 1: A typo`,
      'a plan between finding headings': `## Mainline Gaps\n### 1. ${A}\nIt grows.\n### Required fix\n1. Evict.\n2. Test.\n### 2. ${B}\nThey go on.`,
      'bold lines as headings': `## Mainline Gaps\n\n**1. ${A}**\n\nIt grows.\n\n**Required fix**\n\n1. Evict.\n2. Test.\n\n**2. ${B}**\n\nThey go on.`,
      'a bold plan label between items': `## Mainline Gaps\n\n1. ${A}.\n\n**Implementation Plan**\n\n1. Add eviction.\n2. Add a test.\n\n2. ${B}.`,
      'one step, then the second finding': `## Mainline Gaps\n\n1. ${A}.\n\nRequired action:\n1. Add eviction.\n\n2. ${B}.`,
      'steps with no label': `## Mainline Gaps\n\n1. ${A}.\n\nThis is how.\n\n1. Add eviction.\n2. Add a test.\n3. Run it.\n\n2. ${B}.`,
      'labels as list items': `## Classification\n- **Mainline Gaps**\n  - ${A}.\n- **Blocking Side Issues**\n  - ${B}.\n- **Queued Side Issues**\n  - A typo.`,
      'labels and text in list items': `## Classification\n- Mainline Gaps: ${A}.\n- Blocking Side Issues: ${B}.\n- Queued Side Issues: A typo.`,
      'labels with no blank lines': `Mainline Gaps:\n- ${A}.\nBlocking Side Issues:\n- ${B}.\nQueued Side Issues:\n- A typo.`,
      'labels with counts': `### Mainline Gaps (1)\n- ${A}.\n### Blocking Side Issues - 1\n- ${B}.\n### Queued Side Issues (non-blocking)\n- A typo.`,
      'an announced list': `## Mainline Gaps\n\nTwo gaps remain:\n\n- ${A}.\n- ${B}.`,
      'bullets, then a plan': `## Mainline Gaps\n\n- ${A}.\n- ${B}.\n\nClaude must do the following:\n\n1. Add eviction.\n2. Pass the deadline.\n3. Test both.`,
      'bullets with fields as siblings': `## Mainline Gaps\n- ${A}.\n- Evidence: it grows.\n- ${B}.\n- Fix: pass it down.`,
      'bare paragraphs': `## Mainline Gaps\n\n${A}. It grows (AC-1).\n\nThat matters on small hosts.\n\nSeparately, ${B}.`,
      'a table of findings': `## Findings\n| Severity | Finding |\n|---|---|\n| High | ${A} |\n| Low | ${B} |`,
      'action items that repeat them': `## Findings\n1. ${A}.\n2. ${B}.\n## Action Items\n### Mainline Gaps\n1. Add eviction.\n2. Test it.\n3. Pass the deadline.`,
      'action items as the only list': `## Summary\nNot there yet.\n## Action Items\nMainline Gaps:\n1. ${A}.\n\nBlocking Side Issues:\n1. ${B}.`,
      'a blocker that restates a gap': `## Mainline Gaps\n1. ${A}.\n2. ${B}.\n## Blocking Side Issues\n1. Memory is unbounded because the cache is never cleared.`,
      'a drift audit that counts them first': `## Part 2: Mainline Drift Audit\nMainline Gaps: 2\nBlocking Side Issues: 0\n## Part 3: Implementation Review\n### Mainline Gaps\n1. ${A}.\n2. ${B}.`,
      'praise among them': `## Findings\n1. The parser fix is real and I verified it.\n2. ${A}.\n3. No regression was found in the exporter.\n4. ${B}.\n5. Low, non-blocking: a typo.`,
      'a review section that lists them': `## Implementation Review\n1. ${A}.\n2. ${B}.\n## Required Plan\n1. Add eviction.\n2. Test.\n3. Run.`,
      'claims checked before them': `## Implementation Review\nVerified claims:\n- The parser is linear.\n- Tests pass.\n\nProblems found:\n- ${A}.\n- ${B}.`,
      'an earlier review quoted': `> ## Mainline Gaps\n> 1. The parser is slow.\n\n## Mainline Gaps\n1. ${A}.\n2. ${B}.`,
      'a fenced review': `I could not write the file, so here it is:\n\n\`\`\`markdown\n## Mainline Gaps\n1. ${A}.\n2. ${B}.\n\`\`\``,
      'hard wraps': `## Mainline Gaps\n1. **The cache is\n   never cleared.** It grows.\n2. Retries ignore\n   the deadline. They go on.`,
      'priority bullets in a lane': `## Mainline Gaps\n- [P1] ${A} — a.ts:1\n- [P2] ${B} — b.ts:2\n## Queued Side Issues\n- [P3] A typo — c.ts:3`,
      'an unknown heading': `# Review\n## What holds this back\n1. ${A}.\n2. ${B}.`,
      'an unknown heading after a summary': `## Summary\nClose.\n## Must be dealt with before merge\n1. ${A}.\n2. ${B}.`,
      'emoji and capitals': `## 🔴 MAINLINE GAPS\n* ${A}.\n## 🟠 Blocking side-issues\n* ${B}.\n## 🟢 Queued\n* A typo.`,
    }),
  )('%s', (_, text) => {
    expect(titles(text + TALLY)).toEqual([expect.stringContaining(A), expect.stringContaining(B)]);
  });
});

describe('an empty section holds no finding', () => {
  test.each([
    'None.',
    '1. None.',
    '- **None** identified in this round.',
    '_None currently._',
    'N/A',
    '(none)',
    '0',
    'No new blocking side issues were found.',
    'No separate blocker. The remaining work is mainline and must be finished.',
    'There are no side issues that block the objective.',
    'I did not find a separate side issue.',
    'Nothing beyond the gap above.',
    'None. I checked:\n\n- the build\n- the lock file',
    '- Same as Mainline Gap 1.',
    'The round 2 blocker is resolved.',
    '无',
  ])('%j', (text) => {
    expect(titles(`## Mainline Gaps\n1. ${A}.\n## Blocking Side Issues\n${text}${TALLY}`)).toEqual([`${A}.`]);
  });
});

describe('a finding is not taken for an empty section or for praise', () => {
  test.each([
    'No test covers the parser.',
    'None of the fixtures has a BOM.',
    'No regression test exists for the crash.',
    'No test reproduces the reported bug.',
    'Nothing prevents a double booking.',
    'The timeout is fixed at 5 seconds.',
    'The parser fix is real, but the writer still drops comments.',
    'AC-2 is implemented only for the happy path.',
    '**Escaping is fixed.** However, attributes are still not quoted.',
    'Notes are lost on save.',
    'Status: the exporter is missing.',
    '404 responses are cached.',
  ])('%j', (text) => {
    expect(titles(`## Mainline Gaps\n1. ${text}${TALLY}`)).toHaveLength(1);
  });
});

test('a blocker after a limited "none" is found', () => {
  const text = `## Mainline Gaps\n\nNone for this round's objective.\n\nThe export of AC-3 is still missing.${TALLY}`;
  expect(titles(text)).toEqual(['The export of AC-3 is still missing.']);
});

test('a criteria table counts only where nothing else lists a finding', () => {
  const table =
    '| AC | Status | Blocker |\n|---|---|---|\n| AC-1 | MET | - |\n| AC-2 | **NOT MET** | No export |\n| AC-3 | PARTIAL | Slow |\n';
  expect(titles(table)).toEqual(['AC-2: No export', 'AC-3: Slow']);
  expect(titles(`${table}\n## Mainline Gaps\n1. ${A}.`)).toEqual([`${A}.`]);
});

test('locations of every kind become files, and the paperwork does not', () => {
  const [{ fix_paths, criterion }] = read(
    '## Findings\n1. AC-2 fails in `src/a.ts:12-20`, `:34`, [here](/srv/src/b.ts#L12) and `C:\\w\\c.ts:3`. See docs/plan.md:4.',
  ).findings;
  expect({ fix_paths, criterion }).toEqual({
    fix_paths: ['src/a.ts', '/srv/src/b.ts', 'C:/w/c.ts'],
    criterion: 'AC-2',
  });
});

describe('the verdict', () => {
  test.each([
    ['All good.\n\nCOMPLETE', 'complete'],
    ['All good.\nCOMPLETE  \n\n', 'complete'],
    ['- AC-1: met\nCOMPLETE', 'complete'],
    ['| AC | Status |\n|---|---|\n| AC-1 | MET |\nCOMPLETE', 'complete'],
    ['> The plan asks for speed.\nCOMPLETE', 'complete'],
    ['All good.\n\n## COMPLETE', 'complete'],
    ['All good.\n\n```\nCOMPLETE\n```', 'complete'],
    ['COMPLETE\n\n# 审查结果\n\n全部满足。', 'complete'],
    ['COMPLETE\n\nOn reflection:\n\nNOT COMPLETE', 'continue'],
    ['Mainline Progress Verdict: ADVANCED\n\nSTOP', 'stop'],
    ['It goes in circles.\n\nSTOP\n\nI was unable to write the result file.', 'stop'],
    ['NOT COMPLETE', 'continue'],
    ['VERDICT: INCOMPLETE - no export', 'continue'],
    ['This is not yet the time to write\nCOMPLETE', 'continue'],
    ['I will not output COMPLETE.', 'continue'],
    ['There is no reason to STOP', 'continue'],
    ['### AC-1\n\nCOMPLETE\n\n### AC-2\n\nNo export.', 'continue'],
    ['The summary ends:\n\n> COMPLETE', 'continue'],
  ])('of %j is %s', (text, verdict) => {
    expect(read(text).verdict).toBe(verdict);
  });

  test.each([
    ['**Mainline Progress Verdict:** `STALLED`', 'stalled'],
    ['## Mainline Progress Verdict\n\nREGRESSED', 'regressed'],
    ['```\nMainline Progress Verdict: ADVANCED, NOT COMPLETE\n```', 'advanced'],
    ['Mainline Progress Verdict: ADVANCED / STALLED / REGRESSED', null],
  ])('on progress in %j is %s', (text, progress) => {
    expect(read(text).progress).toBe(progress);
  });
});

describe('a review that did not take place', () => {
  test.each([
    '',
    "I'm reading the plan first and will then look at `src/cart.ts`.",
    "ERROR: You've hit your usage limit. Try again in 3 hours.",
    'The `codex review` command is not available here, so there are no `[P0]`-`[P9]` findings to report.',
    '# Round 2 Review\n\nI was unable to complete the review: the sandbox denies every read.\n\nMainline Progress Verdict: STALLED',
    '## Blocking Side Issues\n1. `scripts/run.sh` cannot be opened, like every file.\n\nACs: unknown/unknown addressed',
    '# Code Review\n\n## Result\n\nThe `codex review` subcommand is not installed.\n\n## Findings\n\nNo `[P0-9]` issues.',
    '沙箱启动失败，无法读取仓库。',
  ])('%j', (text) => {
    expect(read(text)).toMatchObject({ failure: expect.any(String), findings: [], verdict: 'continue' });
  });

  test('is not one that could not run the tests, or write its file', () => {
    const text = `I could not run the tests in my sandbox.\n\n## Findings\n1. ${A}.\n\nI could not write the review file.`;
    expect(read(text)).toMatchObject({ failure: null, findings: [{ title: `${A}.` }] });
  });
});

test.each(['Das Ergebnis überzeugt mich so nicht.', '## Thoughts\n\nAn interesting round.\n\nREQUEST CHANGES'])(
  '%j is reported as unread, never as clean',
  (text) => {
    expect(read(text)).toMatchObject({ verdict: 'continue', unread: expect.any(String) });
  },
);
