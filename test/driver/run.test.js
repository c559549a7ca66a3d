import { expect, test } from 'vitest';
import { answer, blockedBlock, finding, PLAN } from '../support/loop.js';
import { driven, eventsIn } from './support.js';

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

test('with no plan, it works off the findings of a rejected review', () => {
  const repo = driven();
  repo.work();
  repo.reviewer(answer({ criteria: { 'AC-2': 'unmet' }, findings: [finding('Discounts are ignored')] }));
  expect(repo.start('--mode', 'attestation').code).toBe(3);
  repo.reviewer(answer({ prior: { 'F-1': 'fixed' } }));
  expect(repo.drive('--no-finalize').code).toBe(0);
  expect(repo.agentPrompt(1)).toMatch(/F-1.*Discounts are ignored/);
  expect(repo.push().code).toBe(0);
});

test('a session that amend opens goes on with the same agent', () => {
  const repo = driven();
  repo.agent(`work; fill; [ $call != 1 ] || printf '\\n%s' '${blockedBlock('AC-1, AC-2')}' >> "$RLCR_SUMMARY"`);
  expect(repo.drive('docs/plan.md', '--no-finalize').code).toBe(3);
  repo.write({ '../amended.md': `${PLAN}\nDiscounts come first.\n` });
  repo.cli('amend', '--file', '../amended.md');
  repo.reviewer(answer({ prior: { 'F-1': 'fixed', 'F-2': 'fixed' } }));
  const { code, out } = repo.cli('run');
  expect(code, out).toBe(0);
  expect(repo.agentPrompt(2)).toContain('Discounts come first.');
});

test('what cannot work is refused before a session is opened or an agent is called', () => {
  const repo = driven({ files: { 'old/Plan.md': PLAN } });
  const refusal = (args) => {
    const { code, out } = repo.cli(...args);
    return `${code} ${out}`;
  };
  const reviewer = ['--reviewer-command', 'true'];
  expect(refusal(['run', 'docs/plan.md', ...reviewer])).toMatch(/^2 No agent is installed/);
  expect(refusal(['run', 'docs/plan.md', ...reviewer, '--agent', 'gemini'])).toMatch(
    /^2 .*no gemini on PATH[\s\S]*npm install/,
  );
  expect(refusal(repo.runArgs())).toMatch(/^2 No session is open[\s\S]*run <plan>/);
  expect(refusal(repo.runArgs('docs/plan.md', '--max-time', '90'))).toMatch(/^2 .*--max-time.*such as 90s/);
  expect(refusal(repo.runArgs('docs/plan.md', '--max-cost', '5'))).toMatch(/^2 The agent command reports no dollars/);
  expect(refusal(repo.runArgs('docs/plan.md', 'missing.md', '--worktree'))).toMatch(
    /^2 missing\.md: There is no such plan/,
  );
  expect(eventsIn(repo.drive('docs/plan.md', 'old/Plan.md', '--worktree', '--json').stdout)).toMatchObject([
    {
      event: 'error',
      problems: [{ message: expect.stringMatching(/docs\/plan\.md and old\/Plan\.md have the same name/) }],
    },
  ]);
  expect(repo.agentCalls()).toEqual([]);
  expect(repo.cli('status').out).toMatch(/no session/i);
  expect(repo.git('branch', '--list', 'rlcr/*')).toBe('');
});
