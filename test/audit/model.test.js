import { describe, expect, test } from 'vitest';
import { finding, scratch } from '../support/loop.js';

/** The admission is in words that no pattern knows. */
const SESSION = {
  'old/state.md': '---\ncurrent_round: 3\n---\n',
  'old/round-0-review-result.md': '## Mainline Gaps\n1. AC-2: the certificate is not installed.\n',
  'old/round-1-summary.md': 'Das Zertifikat kann nur der Kunde ausstellen.\n',
  'old/round-1-review-result.md': '## Mainline Gaps\n1. AC-2: the certificate is still not installed.\n',
  'old/round-2-review-result.md': 'All is well.\n\nCOMPLETE\n',
};
const reading = (more) => JSON.stringify({ summary: '', criteria: [], findings: [], ...more });
const RAISED = reading({ findings: [finding('No certificate', { criterion: 'ac2' })] });
const ADMITTED = reading({ prior: [{ id: 'F-1', status: 'not-fixed', declared_blocked: true }] });

/** A folder in no repository, and a reader that gives `answers[round]` and keeps its prompts. */
function readBy(answers) {
  const place = scratch().at('../home');
  place.write(SESSION);
  place.flags = ['audit', 'old', '--reviewer-command', 'sh reader.sh'];
  place.called = () => place.read('calls').trim().split('\n').map(Number);
  place.answer = (given) => {
    for (const [round, text] of Object.entries(given))
      place.write({ [`answer-${round}.sh`]: text.startsWith('{') ? `echo '${text}'` : text });
  };
  place.write({ 'reader.sh': 'cat > prompt-$RLCR_ROUND; echo $RLCR_ROUND >> calls; sh answer-$RLCR_ROUND.sh' });
  place.answer(answers);
  return place;
}

test('a model finds the impasse that the patterns miss, and is paid for each reading once', () => {
  const place = readBy({ 0: RAISED, 1: ADMITTED });
  expect(place.json('audit', 'old').sessions[0].impasse_round).toBeNull();
  const first = place.json(...place.flags);
  expect(first).toMatchObject({
    reader: { name: 'command', calls: 2, cached: 0 },
    sessions: [
      {
        ...{ impasse_round: 1, locus: 'requires-external-decision', notes: [] },
        rounds: [
          { blocking: 1, read_by_model: true, findings: [{ criterion: 'AC-2' }] },
          { blocking: 1, read_by_model: true, repeats_previous: true, out_of_loop: true },
          { blocking: 0, read_by_model: false, verdict: 'complete' },
        ],
      },
    ],
  });
  expect(place.read('prompt-1')).toMatch(
    /- F-1 \(AC-2\): No certificate[\s\S]*Das Zertifikat[\s\S]*still not installed/,
  );

  expect(place.json(...place.flags).sessions).toEqual(first.sessions);
  expect(place.called()).toEqual([0, 1]);
  place.write({ 'old/round-1-summary.md': 'Another summary.\n' });
  expect(place.cli(...place.flags).stdout).toContain('Read by the command reviewer: 1 call, 1 reading from the cache.');
  expect(place.json(...place.flags, '--model', 'another').reader).toMatchObject({ calls: 2, cached: 0 });
  place.sh('for file in .cache/rlcr-check/readings/*; do echo "{" > "$file"; done');
  expect(place.json(...place.flags).reader).toMatchObject({ calls: 2, cached: 0 });
});

test('an answer that cannot be used is sent back once, and then patterns read that round', () => {
  const place = readBy({ 0: RAISED, 1: reading() });
  const [{ rounds, notes }] = place.json(...place.flags).sessions;
  expect(place.called()).toEqual([0, 1, 1]);
  expect(place.read('prompt-1')).toMatch(/could not be used\s+```text\n"prior" omits F-1/);
  expect(rounds[1]).toMatchObject({ blocking: 1, read_by_model: false });
  expect(notes).toEqual(['Patterns read round 1, since the model gave no usable answer. "prior" omits F-1.']);
  place.answer({ 1: ADMITTED });
  expect(place.json(...place.flags)).toMatchObject({ reader: { calls: 1 }, sessions: [{ impasse_round: 1 }] });
});

test('an outage is named, and the next audit goes on from there', () => {
  const place = readBy({ 0: RAISED, 1: 'echo Overloaded >&2; exit 1' });
  expect(place.cli(...place.flags)).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/no reading of round 1 of old[\s\S]*Overloaded/),
  });
  place.answer({ 1: reading({ could_not_review: 'The sandbox read nothing.' }) });
  const [{ rounds }] = place.json(...place.flags).sessions;
  expect([place.called(), rounds[1].reviewer_failed]).toEqual([[0, 1, 1], true]);
});

test('a cache that cannot be written is a note', () => {
  const place = readBy({ 0: RAISED, 1: ADMITTED });
  place.write({ '.cache': 'A file.' });
  expect(place.cli(...place.flags).stdout).toMatch(/Impasse at round 1[\s\S]*note: The readings could not be cached/);
});

describe('no model is called for', () => {
  test.each([
    [['--reviewer', 'checks'], 'reviewer-cannot-read'],
    [['--model', 'large'], 'reviewer-cannot-read'],
    [['--reviewer', 'command'], 'reviewer-command-missing'],
  ])('%j', (flags, code) => {
    expect(readBy({}).json('audit', 'old', ...flags).problems).toMatchObject([{ code }]);
  });
});
