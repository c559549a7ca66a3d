import { describe, expect, test } from 'vitest';
import { printedCommands, project } from '../support/loop.js';
import { MET } from './support.js';

function working() {
  const world = project();
  world.start('--no-finalize');
  world.work();
  return world;
}

describe("a session's work", () => {
  test('follows a renamed branch', () => {
    const world = working();
    world.git('branch', '-m', 'better');
    expect([world.push().code, world.round().code, world.status().branch, world.push().code]).toEqual([
      1,
      0,
      'better',
      0,
    ]);
  });

  test('is every commit made in its work tree while it is active, and only its branch while it is paused', () => {
    const world = working();
    world.git('switch', '-q', '-c', 'side', 'main');
    world.work('side.js');
    world.cli('pause');
    world.git('switch', '-q', '-c', 'hotfix', 'main');
    world.work('hotfix.js');
    expect([world.push('side').code, world.push('hotfix').code]).toEqual([1, 0]);

    world.sh('git switch -q feature && rlcr-check resume');
    expect([world.round().code, world.push().code, world.push('side').code]).toEqual([0, 0, 1]);
  });

  test('on another branch can be reviewed while the session stays open', () => {
    const world = project({ files: { '.rlcr/config.yaml': 'reviewer: {command: sh "$HOME/../reviewer.sh"}\n' } });
    world.start();
    world.git('switch', '-q', '-c', 'side');
    world.work('side.js');
    world.reviewer(MET);
    expect([world.paste(printedCommands(world.push().out)).code, world.push().code]).toEqual([0, 0]);
    expect(world.status().status).toBe('active');
  });

  test('follows a moved work tree, and a moved main checkout', () => {
    const world = project();
    world.git('worktree', 'add', '-q', '-b', 'a', '../a', 'main');
    world.at('../a').start();
    world.git('worktree', 'move', '../a', '../b');
    world.start();
    const moved = world.at('../b');
    moved.work();
    expect(moved.push().out).toContain('is still open');
    world.sh('cd .. && mv repo renamed && cd renamed && git worktree repair');
    expect(moved.push().out).toContain('is still open');
  });

  test('is gated from outside the work tree', () => {
    const world = working();
    expect(world.at('..').sh('git --git-dir=repo/.git push -q remote.git feature').out).toContain('[not-accepted]');
  });

  test('is known after a soft reset and an edit, and gone after a hard one', () => {
    const world = working();
    world.sh('rlcr-check cancel && git reset -q --soft main && echo more >> src/cart.js && git commit -qam Again');
    expect(world.push().code).toBe(1);
    world.git('reset', '-q', '--hard', 'main');
    world.commit({ 'src/cart.js': 'another approach\n' });
    expect(world.push().code).toBe(0);
  });
});

test('a name alone gates nothing, and neither does a session with no work', () => {
  const world = working();
  world.sh('rlcr-check cancel && git switch -q main && git branch -qD feature && git switch -q -c feature');
  world.commit({ 'src/cart.js': 'unrelated\n' });
  expect(world.push().code).toBe(0);
  world.git('switch', '-q', 'main');
  world.start();
  world.cli('cancel');
  world.work('other.js');
  expect(world.push().code).toBe(0);
});

test('accepted work that awaits its merge gates any later change to its branch, and edits to its files above it', () => {
  const world = project();
  world.accept();
  expect([world.push().code, world.work('notes.txt') && world.push().code]).toEqual([0, 1]);
  world.git('switch', '-q', '-c', 'second', 'HEAD~1');
  world.work();
  expect(world.push().code).toBe(1);
});

test('sessions that start at once in several work trees get their own ids, even after a fast clock', async () => {
  const world = project();
  world.write({ '../fast.cjs': 'const now = Date.now; Date.now = () => now() + 3600e3;' });
  const start = ['start', world.plan, '--reviewer-command', 'true'];
  world.run('rlcr-check', start, { env: { NODE_OPTIONS: `--require ${world.top}/fast.cjs` } });
  const trees = ['a', 'b', 'c'].map((name) => {
    world.git('worktree', 'add', '-q', '-b', name, `../${name}`, 'main');
    return world.at(`../${name}`);
  });
  await Promise.all(trees.map((tree) => tree.spawnCli(start).done));
  expect(new Set(trees.map((tree) => tree.status().id)).size).toBe(3);
});

test('with reflogs switched off, a rename and a commit on another branch are still followed', () => {
  const world = project();
  world.sh('git config core.logAllRefUpdates false && rm -r .git/logs');
  world.start();
  world.work();
  world.git('branch', '-m', 'renamed');
  world.git('switch', '-q', '-c', 'side', 'main');
  world.work('side.js');
  expect([world.push('renamed').code, world.push('side').code]).toEqual([1, 1]);
});
