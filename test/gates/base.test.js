import { describe, expect, test } from 'vitest';
import { answer, frontmatter, PLAN, printedCommands, project } from '../support/loop.js';
import { colleague, MET, review, reviewedFiles, THEIRS, UNMET } from './support.js';

const MERGE = 'git merge -q --no-edit origin/main';

test.each([MERGE, 'git rebase -q origin/main'])(
  "after `%s` in mid-session, no colleague's work is reviewed",
  (update) => {
    const world = project();
    world.work('early.js');
    expect(world.start().stdout).toMatch(/Target: main\. .* inherits 1 commit\./);
    world.round(UNMET);
    colleague(world);
    world.sh(update);
    world.round();
    expect(world.lastPrompt()).not.toContain(THEIRS);

    colleague(world);
    world.sh(update);
    expect([world.finalize().code, world.calls()]).toEqual([0, 2]);
    const receipt = frontmatter(world.read(`.rlcr/receipts/${world.status().id}.md`));
    expect([receipt.target, receipt.files.map(({ path }) => path)]).toEqual(['main', ['early.js', 'src/cart.js']]);

    colleague(world);
    world.sh(`${update} && git add .rlcr/receipts && git commit -qm Receipt`);
    expect([world.push().out, world.json('verify').match]).toEqual([expect.stringContaining('(rebased)'), 'rebased']);
  },
);

test("an edit inside a merge commit is the branch's own", () => {
  const world = project();
  world.accept();
  colleague(world);
  world.sh('git merge -q --no-commit origin/main; echo sneaked >> news.txt && git commit -qam Merge');
  const refusal = world.push();
  expect(refusal.out).toContain('accepted: news.txt.');
  expect([world.paste(printedCommands(refusal.out)).code, reviewedFiles(world)]).toEqual([0, ['news.txt']]);
  expect([world.lastPrompt().includes(`+${THEIRS}`), world.push().code]).toEqual([false, 0]);
});

describe('the target', () => {
  const started = (world, ...flags) => {
    world.start(...flags);
    const { target, base } = world.status();
    world.cli('cancel');
    return { target, base };
  };

  test('is the nearest long-lived branch, unless the config or --base names one', () => {
    const world = project();
    const [main] = [world.git('rev-parse', 'HEAD'), world.push('main:develop'), colleague(world, 'develop')];
    world.git('reset', '-q', '--hard', 'origin/develop');
    const develop = world.git('rev-parse', 'HEAD');
    expect(started(world)).toEqual({ target: 'develop', base: develop });
    world.write({ '.rlcr/config.yaml': 'base: main\n' });
    expect(started(world)).toEqual({ target: 'main', base: main });
    expect(started(world, '--base', 'origin/develop')).toEqual({ target: 'develop', base: develop });
    expect(started(world, '--base', 'HEAD~1')).toEqual({ target: null, base: main });
  });

  test('is as the remote has it, whether the local one is stale or ahead', () => {
    const world = project();
    colleague(world);
    world.git('merge', '-q', 'origin/main');
    const remote = world.git('rev-parse', 'origin/main');
    expect(started(world, '--base', 'main').base).toBe(remote);
    world.git('branch', '-f', 'main', world.work('unpushed.js'));
    expect(started(world, '--base', 'main').base).toBe(remote);
  });

  test('may be missing: start warns and goes on from HEAD, and review asks for it', () => {
    const world = project({ branch: 'main' });
    world.git('remote', 'remove', 'origin');
    world.work();
    expect(review(world)).toMatchObject({ code: 2, out: expect.stringContaining('review --base') });
    expect(world.start()).toMatchObject({ code: 0, out: expect.stringMatching(/found no target branch.*--base/) });
  });

  test('that does not exist is refused, with those that do', () => {
    const world = project();
    expect(world.start('--base', 'mian')).toMatchObject({
      code: 2,
      out: expect.stringMatching(/mian[\s\S]*such as main/),
    });
    world.write({ '.rlcr/config.yaml': 'base: mian\n' });
    expect(world.start().out).toContain('.rlcr/config.yaml: base: mian');
  });

  test.each([
    ['--no-single-branch', []],
    ['--single-branch', ['--base', 'main']],
  ])('that a shallow clone (%s) cannot reach is fetched by the printed commands', (how, flags) => {
    const world = project();
    world.work();
    world.sh(
      `git push -q origin feature && git clone -q --depth 1 ${how} -b feature "file://$PWD/../remote.git" ../shallow`,
    );
    const shallow = world.at('../shallow');
    const refusal = shallow.start(...flags);
    expect([refusal.code, shallow.paste(printedCommands(refusal.out)).code]).toEqual([2, 0]);
    expect(shallow.start(...flags).stdout).toMatch(/Target: main\. .* inherits 1 commit\./);
  });
});

test('a commit that changes only the plan is no inherited work', () => {
  const world = project();
  world.commit({ [world.plan]: `${PLAN}\nWeights are in grams.\n` });
  world.start();
  world.cli('cancel');
  expect(world.push().code).toBe(0);
  world.git('switch', '-q', '-c', 'again');
  world.start('--no-finalize');
  expect(world.round(answer({ readings: null })).code).toBe(0);
  expect(world.lastPrompt().split('Weights are in grams')).toHaveLength(2);
});

test("a restart after a session that only followed the target reviews no colleague's work", () => {
  const world = project();
  world.start();
  colleague(world);
  world.sh(`${MERGE} && rlcr-check cancel`);
  world.accept();
  expect(reviewedFiles(world)).toEqual(['src/cart.js']);
});

test('a stack: each review shows its own branch alone, and a fix beneath keeps the receipt above', () => {
  const world = project();
  world.accept();
  world.git('switch', '-q', '-c', 'second');
  world.work('second.js');
  colleague(world);
  world.sh(MERGE);
  world.reviewer(MET);
  expect([review(world).code, reviewedFiles(world), world.push().code]).toEqual([0, ['second.js'], 0]);

  world.git('switch', '-q', 'feature');
  world.work('fix.js');
  expect([world.push().code, review(world).code, reviewedFiles(world), world.push().code]).toEqual([
    1,
    0,
    ['fix.js'],
    0,
  ]);
  world.sh(
    'git switch -q second && git merge -q --no-edit feature && git add .rlcr/receipts && git commit -qm Receipts',
  );
  expect([world.push().code, world.cli('verify').code]).toEqual([0, 0]);

  world.sh('git rebase -q origin/main');
  world.work('second.js');
  expect(world.json('verify').paths).toEqual(['second.js']);
  expect([review(world).code, reviewedFiles(world), world.push('-f', 'HEAD').code]).toEqual([0, ['second.js'], 0]);
});

test('a base that hides unaccepted work opens no gate, and the way out reviews that work', () => {
  const world = project();
  world.start();
  world.work('hidden.js');
  world.cli('cancel');
  world.git('switch', '-q', '-c', 'second');
  world.accept('--base', 'feature');
  const refusal = world.push();
  expect([refusal.code, world.paste(printedCommands(refusal.out)).code]).toEqual([1, 0]);
  expect([reviewedFiles(world).includes('hidden.js'), world.push().code]).toEqual([true, 0]);
});
