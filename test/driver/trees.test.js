import { expect, test } from 'vitest';
import { answer, blockedBlock, PLAN } from '../support/loop.js';
import { driven, eventsIn } from './support.js';

const plan = (title) => PLAN.replace('Cart', title);
const PLANS = { 'plans/first.md': plan('First'), 'plans/stuck.md': plan('Stuck') };

test('three plans run two at a time, and an impasse in one holds up no other', () => {
  const repo = driven({ files: PLANS, branch: 'main' });
  const untracked = {
    'plans/Third Plan.md': plan('Third'),
    '.rlcr/config.yaml': 'run:\n  setup: pwd >> "$RLCR_ORIGIN/../set-up"\n',
  };
  repo.write(untracked);
  // The first two wait for each other, which they can only do side by side.
  repo.agent(`name=$(basename "$PWD"); touch "$top/began-$name"
until [ -e "$top/began-first" ] && [ -e "$top/began-stuck" ]; do sleep 0.05; done
work "$name.txt"; fill
[ "$name" = stuck ] && printf '\\n%s' '${blockedBlock('AC-1, AC-2')}' >> "$RLCR_SUMMARY"; true`);
  const args = [
    'plans/first.md',
    'plans/stuck.md',
    'plans/Third Plan.md',
    '--worktree',
    '--jobs',
    '2',
    '--no-finalize',
  ];
  const { code, stdout } = repo.drive(...args, '--json');
  const events = eventsIn(stdout);
  const ends = events.filter(({ event }) => event === 'end');
  expect(Object.fromEntries(ends.map(({ plan, reason }) => [plan, reason]))).toEqual({
    'plans/first.md': 'complete',
    'plans/stuck.md': 'impasse',
    'plans/Third Plan.md': 'complete',
  });
  expect(code).toBe(3);
  expect(events.findIndex(({ plan }) => plan === 'plans/Third Plan.md')).toBeGreaterThan(events.indexOf(ends[0]));
  expect(repo.read('../set-up').trim().split('\n').sort()).toEqual(ends.map(({ work_tree }) => work_tree).sort());
  expect(repo.git('status', '--porcelain', '-uno', '--branch')).toBe('## main...origin/main');
  expect(['first', 'third-plan', 'stuck'].map((name) => repo.push(`rlcr/${name}`).code)).toEqual([0, 0, 1]);

  const { sessions } = repo.json('status', '--all');
  expect(sessions.map(({ status }) => status)).toEqual(['halted', 'closed', 'closed']);
  expect(repo.cli('status', '--all').out).toMatch(/stuck[\s\S]*rlcr-check (cancel|amend)[\s\S]*first/);

  // Typed again, it calls nobody: two are accepted, and no round can lift the impasse.
  const again = repo.drive(...args);
  expect(again).toMatchObject({ code: 3, out: expect.stringContaining('cd ../repo.worktrees/stuck\n') });
  expect(repo.agentCalls()).toHaveLength(3);
});

test('a failing setup calls no agent, and is tried again by the same command', () => {
  const repo = driven({ files: { '.rlcr/config.yaml': 'run:\n  worktree: true\n  setup: cat ../../ready\n' } });
  const failed = repo.drive('docs/plan.md', '--no-finalize');
  expect(failed).toMatchObject({
    code: 2,
    out: expect.stringMatching(/run\.setup failed \(exit 1\)[\s\S]*No such file/),
  });
  expect(repo.agentCalls()).toEqual([]);
  repo.write({ '../ready': '' });
  expect(repo.drive('docs/plan.md', '--no-finalize').code).toBe(0);
});

test('without work trees, plans run in turn on one branch, and go on from the one that halted', () => {
  const repo = driven({ files: PLANS });
  const args = ['plans/first.md', 'plans/stuck.md', 'docs/plan.md', '--no-finalize'];
  repo.agent('work "$RLCR_SESSION.txt"; fill');
  const accepts = repo.reviews(answer());
  repo.reviewer(`grep -q '# Stuck' ../prompt && exit 1\n${accepts}`);
  expect(repo.drive(...args)).toMatchObject({ code: 3, out: expect.stringContaining('[docs/plan.md] Not started') });
  repo.reviewer(accepts);
  expect(repo.drive(...args).code).toBe(0);
  expect(repo.agentCalls()).toHaveLength(3);
  expect(repo.push().code).toBe(0);
});
