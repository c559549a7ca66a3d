import { expect, test } from 'vitest';
import { answer, printedCommands, project } from '../support/loop.js';

const TASKS = '# Cart\n\n- [ ] Add totals\n- [ ] Add discounts\n\n```md\n- [ ] A sample\n```\n';
const ticked = (count) => TASKS.replace(/\[ \](?= Add)/g, (box) => (count-- > 0 ? '[x]' : box));
const breaches = (world) => world.json('check').problems.filter(({ code }) => code.startsWith('lock-as'));

function tryCommit(world, text) {
  world.write({ [world.plan]: text });
  return world.sh('git commit -qam Edit');
}

test('a task plan is ticked commit by commit, accepted and pushed', () => {
  const world = project({ text: TASKS });
  world.start('--no-finalize');
  world.commit({ [world.plan]: ticked(1), 'totals.js': '' });
  expect(world.round(answer({ criteria: { 'AC-2': 'unmet' } })).code).toBe(1);
  expect(world.push().out).not.toContain('lock-as');
  world.commit({ [world.plan]: ticked(2), 'discounts.js': '' });
  expect([world.round().code, world.push().code]).toEqual([0, 0]);
  expect(world.lastPrompt()).toContain('# Cart\n\n- [ ] Add totals\n- [ ] Add discounts\n');
});

test('rewording a task is refused at the commit, the stop and the push, and the way back keeps every tick', () => {
  const world = project({ text: TASKS });
  world.start();
  world.commit({ [world.plan]: ticked(1) });
  const refusal = tryCommit(world, `${ticked(2).replace('discounts', 'discounts, some day')}\nStatus: done\n`);
  expect(refusal).toMatchObject({ code: 1, out: expect.stringContaining("in the round's summary") });
  expect(refusal.out).not.toContain('+- [x] Add totals');

  world.sh('git commit -qnam Sneak');
  world.fill();
  const stop = world.cli('next');
  expect([stop.out, world.push().out]).toEqual(Array(2).fill(expect.stringContaining('lock-as-spec')));
  expect(world.paste(printedCommands(stop.out)).code).toBe(0);
  expect([world.git('show', 'HEAD:docs/plan.md'), breaches(world)]).toEqual([ticked(2).trim(), []]);
});

test('a box in a code fence is text, and a tick under autocrlf is a tick', () => {
  const world = project({ text: TASKS });
  world.git('config', 'core.autocrlf', 'true');
  world.start();
  expect(tryCommit(world, TASKS.replace('[ ] A sample', '[x] A sample')).code).toBe(1);
  expect(tryCommit(world, ticked(1).replaceAll('\n', '\r\n')).code).toBe(0);
  expect(breaches(world)).toEqual([]);
});

test.each([
  ['lock-as-attestation', {}, ['--mode', 're-acceptance']],
  ['lock-as-spec', { '.rlcr/config.yaml': 'plan:\n  ticks: false\n' }, []],
])('every byte counts under %s with %j', (code, files, flags) => {
  const world = project({ text: TASKS, files });
  world.work();
  world.start(...flags);
  expect(tryCommit(world, ticked(1))).toMatchObject({ code: 1, out: expect.stringContaining(code) });
});

test('a waiver outlives a restart on a plan that was only ticked', () => {
  const world = project({ text: TASKS });
  world.start();
  world.commit({ [world.plan]: ticked(1) });
  world.cli('waive', 'AC-2', '--reason', 'Later');
  world.cli('cancel');
  world.start();
  expect(world.read(world.file('state.md'))).toContain('"reason":"Later"');
});
