import { expect, test } from 'vitest';
import { answer, project } from '../support/loop.js';
import { holding, hostile, playedImpasse } from './sessions.js';

test("the report's commands restart the work, and each session's report then names the other", () => {
  const repo = playedImpasse();
  const first = repo.status();
  const { stdout, code } = repo.cli('report');
  expect([code, stdout]).toEqual([0, expect.stringContaining('| AC-2 | × unmet | Discounts apply. |')]);
  expect(stdout).toContain('- Target: main');
  expect(stdout).toMatch(/^\| 2 \| impasse \|.* \| command \|$/m);
  expect(repo.json('report').findings[0].life).toEqual([
    { round: 0, state: 'open' },
    { round: 1, state: 'partly-fixed' },
    { round: 2, state: 'fixed' },
  ]);

  const stepByStep = [...stdout.matchAll(/^```sh\n([^`]*)```/gm)].at(-1)[1];
  expect(stepByStep.trim().split('\n')).toEqual(first.commands);
  expect(repo.paste([stepByStep]).code).toBe(0);
  repo.round(answer({ prior: { 'F-3': 'fixed' } }));
  repo.finalize();

  const latest = repo.cli('report').stdout;
  expect(latest).toContain('## Cart: complete');
  expect(latest).toContain(`- Prior session: ${first.id}, which ended as impasse`);
  expect(latest).toContain('- Commits: 3 inherited, 1 off-loop');
  expect(latest).toContain('| inherited, fixed in round 0 |');
  const earlier = repo.cli('report', first.id).stdout;
  expect(earlier).toContain(`Session ${repo.status().id} went on from this one.`);
  expect(earlier).not.toContain('```sh');
  expect(repo.cli('report', `${first.dir}/`).stdout).toBe(earlier);
  expect(repo.cli('log').stdout).toMatch(
    /complete {2}re-acceptance, 1 round, docs\/plan.md on feature, for main\n {2}from /,
  );
});

test('with no such session it says what to do instead', () => {
  const repo = project();
  expect(repo.cli('report')).toMatchObject({ code: 2, stderr: expect.stringContaining('rlcr-check start <plan>') });
  repo.start();
  expect(repo.cli('report').stdout).toContain('Round 0 is under way.');
  expect(repo.cli('report', 'nope')).toMatchObject({ code: 2, stderr: expect.stringContaining(repo.status().id) });
});

test('a project overrides the templates, and the text that they get is still safe', () => {
  const repo = holding(hostile());
  repo.write({
    '.rlcr/templates/report.md': 'Ours: {{ page.title }}',
    '.rlcr/templates/report.css': 'body { color: teal }',
  });
  const below = repo.at('docs');
  expect(below.cli('report').stdout).toBe('Ours: \\<b\\>Cart\\</b\\> `@team`\n');
  expect(below.json('report', '--html', 'new/out.html')).toMatchObject({ html: 'new/out.html', verdict: 'impasse' });
  expect(repo.read('docs/new/out.html')).toContain('body { color: teal }');
});
