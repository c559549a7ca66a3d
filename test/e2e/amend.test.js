import { expect, test } from 'vitest';
import { killedAtEachWrite } from '../support/faults.js';
import { answer, blockedBlock, PLAN, project } from '../support/loop.js';

const AMENDED = PLAN.replace('Discounts apply.', 'Discounts apply before tax.');
const TASKS = '# Cart\n\n- [ ] Add totals\n- [ ] Call the old API\n- [ ] Add tax\n';
const REWORD = 'sed -i.bak -e "s/Discounts apply/& before tax/" -e "s/old API/new API/"';

const amend = (world, EDITOR, ...flags) => world.run('rlcr-check', ['amend', ...flags], { env: { EDITOR } });
/** All that an amendment changes. */
const everything = (world) => [
  world.sh(
    'git rev-parse HEAD; git status --porcelain; cat docs/plan.md .rlcr/sessions/open.json .rlcr/sessions/*/state.md',
  ).stdout,
  JSON.parse(world.sh('cat .git/rlcr/journal/*.json').stdout),
];

function atImpasse(options) {
  const world = project(options);
  world.start('--no-finalize');
  world.round(answer(), { extra: blockedBlock('AC-2') });
  return world;
}

test('from an impasse, amend alone leads to a re-acceptance with its lineage, and on to a push', () => {
  const world = project();
  world.start('--no-finalize');
  world.round(answer({ criteria: { 'AC-2': 'unmet' } }));
  world.round(answer(), { extra: blockedBlock('AC-2') });
  const halted = world.status();

  const { code, stdout } = amend(world, REWORD);
  expect([code, stdout]).toEqual([
    0,
    expect.stringContaining('AC-2 was changed:\n  - Discounts apply.\n  + Discounts apply before tax.\n'),
  ]);
  expect(world.git('show', '--format=%s', '--name-only')).toBe('Amend the plan for F-1\n\ndocs/plan.md');
  expect(world.status()).toMatchObject({ status: 'active', mode: 're-acceptance' });
  expect(world.read(world.file('session-lineage.md'))).toContain(`source_session: ${halted.id}`);

  world.fill();
  world.reviewer(answer({ prior: { 'F-1': 'fixed' } }));
  expect([world.cli('next').code, world.push().code]).toEqual([0, 0]);
});

test('a half-finished task plan goes on as an implementation, and can still be ticked', () => {
  const world = project({ text: TASKS });
  world.start();
  world.commit({ 'docs/plan.md': TASKS.replace('[ ]', '[x]') });
  world.round(answer(), { extra: blockedBlock('AC-2') });
  expect(amend(world, REWORD).code).toBe(0);
  expect(world.status().mode).toBe('implementation');
  expect(world.read('docs/plan.md')).toBe('# Cart\n\n- [x] Add totals\n- [ ] Call the new API\n- [ ] Add tax\n');
  expect(world.sh('sed -i.bak "s/ \\]/x]/" docs/plan.md && git commit -qam Tick').code).toBe(0);
});

test('whatever goes wrong, the session is as it was, and the message names the cause', () => {
  const world = atImpasse();
  const before = everything(world);
  const codes = (editor, ...flags) =>
    JSON.parse(amend(world, editor, '--json', ...flags).stdout).problems.map(({ code, line }) => [code, line]);
  world.write({
    '../new.md': AMENDED,
    '../broken.md': `${PLAN}\n## Scenarios\n\n### a\n\n\`\`\`yaml\nrun: x\ncovers: AC-9\n\`\`\`\n`,
  });
  expect(codes('true')).toEqual([['plan-unchanged', undefined]]);
  expect(codes('false')).toEqual([['editor-failed', 1]]);
  expect(codes('')).toEqual([['editor-failed', 1]]);
  expect(codes('cp /dev/null')).toEqual([['plan-empty', 1]]);
  expect(codes('', '--file', '../broken.md')).toEqual([['covers-unknown', 14]]);
  world.sh('git config commit.gpgSign true; git config gpg.program false');
  expect(codes('', '--file', '../new.md')).toEqual([['git-failed', undefined]]);
  expect(everything(world)).toEqual(before);
});

test('a plan from standard input is locked as a copy, and amended with no commit', () => {
  const world = project();
  const reviewer = ['--reviewer-command', 'true'];
  expect(world.run('rlcr-check', ['start', '-', ...reviewer], { input: PLAN }).stdout).toContain('has 2 criteria');
  const head = world.git('rev-parse', 'HEAD');
  expect(world.run('rlcr-check', ['amend', '--file', '-'], { input: `${PLAN}- AC-3: Tax.\n` }).stdout).toContain(
    'AC-3 was added',
  );
  expect([world.git('rev-parse', 'HEAD'), world.git('status', '--porcelain', '--', '.rlcr/copies')]).toEqual([
    head,
    '',
  ]);
  world.write({ '.rlcr/copies/stdin.md': PLAN });
  expect(world.json('check').problems[0]).toMatchObject({ code: 'lock-as-spec', file: '.rlcr/copies/stdin.md' });
});

test('killed at any write, amend has either finished or changed nothing', () => {
  const world = atImpasse();
  world.write({ '../new.md': AMENDED });
  const [before, { id }] = [everything(world), world.status()];
  const outcomes = [];
  for (const _ of killedAtEachWrite(world, ['amend', '--file', '../new.md'])) {
    const wasCommitted = world.git('log', '-1', '--format=%s').startsWith('Amend');
    // Any command undoes an amendment that was cut short.
    const isFinished = world.json('status').id !== id;
    if (!isFinished) expect(everything(world)).toEqual(before);
    outcomes.push(isFinished ? 'finished' : wasCommitted ? 'commit undone' : 'undone');
  }
  expect([...new Set(outcomes)]).toEqual(['undone', 'commit undone', 'finished']);
  expect([world.read('docs/plan.md'), world.git('diff', 'HEAD')]).toEqual([AMENDED, '']);
  expect(world.status().status).toBe('active');
});
