import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { printedCommands, project } from '../support/loop.js';
import { CASES, filesOf } from './cases.js';

const DIR = '.humanize/rlcr/2026-06-01_15-30-37';

/** A repository in which a case is Humanize's live session, less the reviews of the rounds in `without`. */
function beside(name, { without = [], state = {}, tracked = true } = {}) {
  const text = readFileSync(join(CASES, name, 'plan.md'), 'utf8');
  const world = project({ text, tracked, files: { '.gitignore': '.humanize/\n' } });
  const values = {
    ...{ current_round: 4, plan_file: world.plan, plan_tracked: tracked, review_started: false },
    ...{ base_commit: world.git('rev-parse', 'HEAD'), ...state },
  };
  world.work();
  const files = Object.entries(filesOf(join(CASES, name), DIR)).filter(
    ([file]) => !file.endsWith('state.md') && !without.some((round) => file.endsWith(`-${round}-review-result.md`)),
  );
  const lines = Object.entries(values).map(([key, value]) => `${key}: ${value}\n`);
  world.write({ ...Object.fromEntries(files), [`${DIR}/state.md`]: `---\n${lines.join('')}---\n` });
  world.write({ '.rlcr/config.yaml': `reviewer: { name: command, command: sh ${world.top}/reviewer.sh }\n` });
  return world;
}

const commitAll = (world) => world.sh('git add -A && git commit -q -m Change');

describe('check', () => {
  test('reports the lock of a healthy session', () => {
    const { code, out } = beside('healthy-decoys', { without: [3] }).cli('check');
    expect([code, out]).toEqual([
      0,
      expect.stringContaining(`${DIR} is active. It locks docs/plan.md, which is unchanged.`),
    ]);
  });

  test('reports a changed plan, even a committed one, and its commands restore it', () => {
    const world = beside('healthy-decoys', { without: [3] });
    world.sh('echo More >> docs/plan.md && git commit -q --no-verify -am Edit');
    const { code, out } = world.cli('check');
    expect([code, out]).toEqual([1, expect.stringContaining('lock-as-spec')]);
    expect(world.paste(printedCommands(out)).code).toBe(0);
    expect([world.cli('check').code, world.git('diff', 'main', 'HEAD', '--', world.plan)]).toEqual([0, '']);
  });

  test.each([
    ['locked-plan-prose', 'an amendment to the plan'],
    ['missing-hardware', 'a decision or an action from outside'],
  ])('reports the impasse of %s, and its commands move the work here', (name, needs) => {
    const world = beside(name);
    const { code, out } = world.cli('check');
    expect([code, out]).toEqual([3, expect.stringContaining(needs)]);
    expect(world.paste(printedCommands(out)).code).toBe(0);
    expect(world.status()).toMatchObject({ status: 'active', mode: 're-acceptance', findings: [{ status: 'open' }] });
    expect(world.read(world.file('session-lineage.md'))).toMatch(/2026-06-01_15-30-37[\s\S]*impasse/);
    expect(world.exists(`${DIR}/cancel-state.md`)).toBe(true);
  });

  test('passes over an impasse that has cleared, and a session that a newer one replaced', () => {
    const world = beside('human-sign-off');
    expect(world.json('check')).toMatchObject({ problems: [], humanize: { dir: DIR, impasse_round: 1 } });
    world.write({ '.humanize/rlcr/2026-07-01_09-00-00/complete-state.md': '' });
    expect(world.cli('check').out).toBe('No session is open here.\n');
  });
});

describe('pre-commit', () => {
  test.each([
    ['an edit', true, 'echo More >> docs/plan.md'],
    ['a deletion', true, 'rm docs/plan.md'],
    ['tracking an untracked plan', false, 'true'],
  ])('refuses %s, and lets the rest through after its commands', (_, tracked, change) => {
    const world = beside('plain-stall', { tracked });
    world.sh(`${change} && echo x > other.txt`);
    const { code, out } = commitAll(world);
    expect([code, out]).toEqual([1, expect.stringContaining(`Humanize session ${DIR}`)]);
    expect(world.paste([...printedCommands(out), 'git commit -q -m Rest']).code).toBe(0);
    expect(world.git('diff', 'main', 'HEAD', '--', world.plan)).toBe('');
  });

  test('lets the plan change once code review has started', () => {
    const world = beside('plain-stall', { state: { review_started: true } });
    world.sh('echo More >> docs/plan.md');
    expect(commitAll(world).code).toBe(0);
  });

  test.each(['', '../elsewhere.md'])('stays shut where the state names the plan as %j', (plan_file) => {
    const world = beside('plain-stall', { state: { plan_file } });
    const { code, out } = commitAll(world);
    expect([code, out]).toEqual([1, expect.stringContaining('humanize-unreadable')]);
    expect(world.paste([...printedCommands(out), 'git commit -q -m Rest']).code).toBe(0);
  });
});

test.each([DIR, '2026-06-01_15-30-37'])('start --from %s takes over the commits and the open findings', (from) => {
  const world = beside('plain-stall');
  const { out } = world.start('--from', from);
  expect(out).toContain(`End it with: mv ${DIR}/state.md ${DIR}/cancel-state.md`);
  expect(world.status().findings).toMatchObject([
    { id: 'F-1', title: 'Night workers are credited with less than nothing', status: 'open' },
    { id: 'F-2', title: 'Nothing prevents clashing assignments after a trade', status: 'open' },
  ]);
  expect(world.read(world.file('state.md'))).toMatch(`inherited_commits:\n    - ${world.git('rev-parse', 'HEAD')}`);
});
