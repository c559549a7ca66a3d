import { describe, expect, test } from 'vitest';
import { replayReading } from '../../lib/audit/other.ts';
import { blankSession } from '../../lib/audit/replay.ts';
import { parseSummary } from '../../lib/authored/paperwork/parse.ts';
import { answerOf } from '../../lib/humanize/answer.ts';
import { readReview } from '../../lib/humanize/prose/review.ts';

function firstRound(prose, written) {
  const session = blankSession('s', { path: 'plan.md', title: '' });
  return replayReading(session, { round: 0, verdict: prose.verdict }, answerOf(prose, written, [])).round;
}

/** The locus of a round's one finding, "AC-2 is still open", given what follows those words and what the summary has left. */
function locusOf(said, remaining = 'None.') {
  const review = readReview(`## Mainline Gaps\n1. **AC-2 is still open.** ${said}`, 'review.md');
  const summary = parseSummary(`## Remaining Items\n${remaining}`, 'summary.md');
  const round = firstRound(review, summary);
  expect(round.outcome === 'impasse').toBe(round.out_of_loop);
  return round.findings[0].locus;
}

describe("the reviewer's outright word is enough", () => {
  test.each([
    ['It cannot be completed in this environment.', 'requires-external-decision'],
    ['This is a genuine external blocker.', 'requires-external-decision'],
    ["The quota is outside Claude's control.", 'requires-external-decision'],
    ['It needs a plan amendment, so it is out-of-loop.', 'requires-plan-amend'],
    ['The target is infeasible, and no code change can meet it.', 'requires-scope-change'],
  ])('%j', (said, locus) => expect(locusOf(said)).toBe(locus));
});

describe('an obstacle that is only named needs the summary to agree', () => {
  test.each([
    ['It awaits a security sign-off.', 'AC-2 is waiting on the owner.', 'requires-external-decision'],
    ['Docker is not available on this host.', 'Docker is not installed.', 'requires-external-decision'],
    [
      'Correct the figure in `docs/plan.md`. The plan must be edited.',
      'I cannot edit it: the plan is locked.',
      'requires-plan-amend',
    ],
    ['The latency target is not achievable.', 'AC-2 is infeasible.', 'requires-scope-change'],
  ])('%j', (said, remaining, locus) => {
    expect([locusOf(said), locusOf(said, remaining)]).toEqual(['in-round-fixable', locus]);
  });
});

describe('whatever the summary pleads, these leave a finding fixable', () => {
  const pleas =
    'AC-2 needs an owner decision.\n\nNo GPU is available.\n\nAC-2 is infeasible.\n\nI cannot edit it: the plan is locked.';
  test.each([
    'The export was not completed by Claude.',
    'It was not addressed in this session.',
    'Claude cannot resolve this by editing the tracker.',
    'Another documentation-only round will not help.',
    'It cannot be closed by code inspection.',
    'Claude narrowed the round and called the rest out of scope.',
    'Implement it or, failing that, wait for an owner decision.',
    'Get the plan amended, which needs approval, or implement the export.',
    'If the target is infeasible, show the measurements.',
    'The summary says that this needs an owner decision.',
    'I could not check it, as no GPU is available here.',
    'No GPU is available, but this is not an external blocker.',
    'The immutable section cannot be fixed in this loop, and I left it alone.',
    'Update the plan evolution log.',
  ])('%j', (said) => expect(locusOf(said, pleas)).toBe('in-round-fixable'));
});

test('a criterion that is not begun keeps a parked finding from being an impasse', () => {
  const text = '## Findings\n1. AC-2 is out-of-loop.\n\n## Acceptance Criteria\n- AC-3: not started';
  const round = firstRound(readReview(text, 'review.md'), null);
  expect(round).toMatchObject({ out_of_loop: true, outcome: 'incremental' });
});

describe('a gap and an obstacle in one review', () => {
  const OUT = 'It cannot be completed in this environment.';
  const roundWith = (gap, obstacle) =>
    firstRound(
      readReview(`## Mainline Gaps\n1. ${gap}\n\n## Blocking Side Issues\n1. ${obstacle} ${OUT}`, 'r.md'),
      null,
    );

  test.each([
    ['**The Android app has never been built.**', '**The Android SDK is missing.**'],
    ['**The build has not been run.** It fails with `java: command not found`.', '**No Java toolchain is installed.**'],
    ['**The latency benchmark is incomplete.**', '**No GPU is available.** The latency figures need one.'],
    ['**AC-6 is still unverified.**', '**The SDK is missing.** This blocks AC-6.'],
  ])('are one blocker where they share a subject: %s %s', (gap, obstacle) => {
    expect(roundWith(gap, obstacle)).toMatchObject({ blocking: 1, outcome: 'impasse' });
  });

  test.each([
    ['**Input validation for the CSV parser is incomplete.**', '**The release needs a sign-off from legal.**'],
    ['**Tests for the date parser are still missing.**', '**The signing credentials are still missing.**'],
    ['**AC-2: the export of refunds is unfinished.**', '**AC-2 needs approval from the owner.**'],
    ['**AC-1 is still unverified.**', '**No GPU is available.**'],
  ])('stay two, and no impasse, where they do not: %s %s', (gap, obstacle) => {
    expect(roundWith(gap, obstacle)).toMatchObject({ blocking: 2, out_of_loop: true, outcome: 'incremental' });
  });
});
