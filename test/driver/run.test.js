import { expect, test } from 'vitest';
import { answer, finding, PLAN } from '../support/loop.js';
import { driven } from './support.js';

const FINDING_THEN_FIX = [
  answer({ criteria: { 'AC-2': 'unmet' }, findings: [finding('Discounts are ignored', { criterion: 'AC-2' })] }),
  answer({ prior: { 'F-1': 'fixed' } }),
];

test('a run goes through a bounce, a finding, a fix and finalize, and tells each fresh agent what it needs', () => {
  const repo = driven({ init: false });
  repo.reviews(...FINDING_THEN_FIX);
  repo.agent(`work; fill; echo "Call $call is done."
case $call in
  1) echo stray > stray.txt ;;
  2) rm stray.txt; printf '\\n## Lesson\\nDiscounts apply before totals.\\n' >> "$RLCR_SUMMARY" ;;
esac
exit $((call == 3))`);
  const { code, out } = repo.drive('docs/plan.md');
  expect(out).toMatch(
    /runs with all your permissions[\s\S]*Call 1 is done[\s\S]*Sent back[\s\S]*F-1 \(major\): Discounts are ignored[\s\S]*fixed F-1[\s\S]*Finalize[\s\S]*Receipt/,
  );
  expect(code).toBe(0);
  expect([repo.agentCalls().length, repo.calls()]).toEqual([4, 2]);

  const [first, bounced, second, finalize] = [1, 2, 3, 4].map((call) => repo.agentPrompt(call));
  expect(first).toContain(PLAN);
  expect(first).not.toMatch(/Already begun|rlcr-check next/);
  expect(bounced).toMatch(/Already begun[\s\S]*stray\.txt/);
  expect(second).toMatch(
    /Raised: F-1[\s\S]*Said in round 0[\s\S]*Discounts are ignored[\s\S]*Lessons.*\n\n- Discounts apply/,
  );
  expect(finalize).toMatch(/Ruled fixed: F-1[\s\S]*Outcome: no-op/);
  expect(repo.read(repo.file('round-0-transcript.log'))).toMatch(/Call 1 is done[\s\S]*Call 2 is done/);

  // It pushes nothing, and the same command again pays for nothing.
  expect(repo.git('ls-remote', 'origin', 'feature')).toBe('');
  expect(repo.drive('docs/plan.md')).toMatchObject({ code: 0, out: expect.stringContaining('accepted earlier') });
  expect(repo.agentCalls()).toHaveLength(4);
  repo.work();
  expect(repo.push().out).toContain('push refused');
});
