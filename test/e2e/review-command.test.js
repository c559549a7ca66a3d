import { expect, test } from 'vitest';
import { review, reviewedFiles } from '../gates/support.js';
import { answer, finding, printedCommands, project } from '../support/loop.js';

const onGoal = (more) => ({
  ...answer(more),
  criteria: [{ id: 'PLAN', status: more?.findings ? 'unmet' : 'met', evidence: 'Read.' }],
});

test('with no plan: a refused push prints review, which finds a blocker, closes it, and then reads only the delta', () => {
  const config = 'push: {require: always}\nreviewer: {command: sh "$HOME/../reviewer.sh"}\n';
  const world = project({ files: { '.rlcr/config.yaml': config } });
  world.commit({ 'rate.js': 'rate\n' }, 'Refuse parcels over 30 kg');
  const commands = printedCommands(world.push().out);
  expect(commands).toEqual(['rlcr-check review']);
  world.reviewer(onGoal({ findings: [finding('The limit is off by one')] }));
  expect([world.paste(commands).code, world.push().code]).toEqual([3, 1]);
  expect(world.lastPrompt()).toContain('Refuse parcels over 30 kg');

  world.commit({ 'limit.js': 'limit\n' }, 'Mend the limit');
  world.reviewer(onGoal({ prior: { 'F-1': 'fixed' } }));
  expect(world.json('review', '--goal', 'Weigh parcels')).toMatchObject({
    exit_reason: 'complete',
    findings: [{ id: 'F-1', status: 'fixed' }],
  });
  expect([reviewedFiles(world), world.push().code]).toEqual([['limit.js', 'rate.js'], 0]);

  world.work('rate.js');
  world.reviewer(onGoal());
  expect([world.push().code, world.cli('review').code, reviewedFiles(world), world.push().code]).toEqual([
    1,
    0,
    ['rate.js'],
    0,
  ]);
  expect(world.lastPrompt()).toContain('Weigh parcels');
});

test("it takes the plan of the branch's last session, and not that of an earlier branch of the same name", () => {
  const world = project();
  world.start();
  world.work();
  world.cli('cancel');
  review(world);
  expect(world.status().criteria.map(({ id }) => id)).toEqual(['AC-1', 'AC-2']);

  world.git('switch', '-q', '-C', 'feature', 'main');
  expect(review(world)).toMatchObject({ code: 2, out: expect.stringContaining('[nothing-to-review]') });
  world.work('other.js');
  world.reviewer(onGoal());
  expect([review(world).code, world.status().criteria.map(({ id }) => id)]).toEqual([0, ['PLAN']]);
});

test("with the checks reviewer it runs the repository's scenarios, and with none it accepts nothing", () => {
  const world = project();
  world.work();
  expect(world.cli('review')).toMatchObject({ code: 2, out: expect.stringContaining('qa: { scenarios:') });
  world.commit({ '.rlcr/config.yaml': 'qa:\n  scenarios:\n    built: test -e built\n' });
  expect(world.cli('review')).toMatchObject({ code: 3, out: expect.stringContaining('Scenario built: fail') });
  world.commit({ built: '' });
  expect(world.cli('review').code).toBe(0);
});
