import { renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { project } from '../support/loop.js';
import { BREACH, HUSKY, REFUSED_COMMIT, REFUSED_PUSH } from './installed.js';

/** With no word from `start`, the gates were on before it. */
function expectGated(world) {
  expect(world.start().out).not.toContain('push gates');
  expect(world.sh(BREACH)).toMatchObject(REFUSED_COMMIT);
}

describe('a real commit is refused', () => {
  test('after init from a subfolder, git clean, and an install of husky', () => {
    const world = project({ init: false });
    world.at('docs').cli('init');
    world.sh(`git clean -qxfd; ${HUSKY}`);
    expectGated(world);
  });

  test('in a work tree made later', () => {
    const world = project();
    world.git('worktree', 'add', '-q', '-b', 'b', '../linked');
    expectGated(world.at('../linked'));
  });

  test('after init in a linked work tree', () => {
    const world = project({ init: false });
    world.git('worktree', 'add', '-q', '-b', 'b', '../linked');
    world.at('../linked').cli('init');
    expectGated(world);
  });

  test("with dots, quotes and glob characters in a folder's name", () => {
    const world = project({ init: false });
    const moved = world.at('../v1..2 [a]* "b\'s" é');
    renameSync(world.root, moved.root);
    expect(moved.cli('init').code).toBe(0);
    moved.git('worktree', 'add', '-q', '-b', 'b', '../linked');
    expectGated(moved.at('../linked'));
  });

  test('with no init, since start installs the gates', () => {
    const world = project({ init: false });
    expect(world.start().out).toContain('Installed the commit and push gates');
    expect(world.sh(BREACH)).toMatchObject(REFUSED_COMMIT);
  });
});

test("unreviewed work is refused whatever husky's switches say, and from outside the work tree", () => {
  const world = project();
  world.start();
  world.work();
  world.write({ '../home/.config/husky/init.sh': 'export HUSKY=0\n' });
  const pushed = world.sh('HUSKY=0 git push origin HEAD');
  expect(pushed).toMatchObject(REFUSED_PUSH);
  expect(pushed.out).not.toContain('husky');
  expect(world.at('..').sh('git --git-dir=repo/.git push remote.git feature')).toMatchObject(REFUSED_PUSH);
});

test('after the repository is moved, both it and a linked work tree are gated', () => {
  const world = project();
  world.git('worktree', 'add', '-q', '-b', 'b', '../linked');
  const [moved, linked] = [world.at('../moved'), world.at('../linked')];
  for (const place of [world, linked]) place.start();
  linked.work();
  renameSync(world.root, moved.root);
  moved.git('worktree', 'repair');
  expect(moved.sh(BREACH)).toMatchObject(REFUSED_COMMIT);
  expect(linked.push()).toMatchObject(REFUSED_PUSH);
  linked.cli('next');
  expect(linked.sh(BREACH)).toMatchObject(REFUSED_COMMIT);
});

test('a git that is too old is told so', () => {
  const world = project();
  const script = `[ "$1" = --version ] && echo 'git version 2.25.1' || printf '%s\\n' "$2" "$PWD" .git`;
  world.write({ '../bin/git': `#!/bin/sh\n${script}\n` });
  expect(world.cli('status')).toMatchObject({
    code: 2,
    out: expect.stringContaining('needs git 2.31 or later, and PATH has git 2.25.1'),
  });
});

describe.each([
  ['.git/hooks', ':'],
  ['.husky', HUSKY],
  ['tools/hooks', 'git config core.hooksPath tools/hooks'],
  ['../home/hooks', 'git config --global core.hooksPath "~/hooks"'],
])('hooks in %s', (folder, setUp) => {
  test('keep running with their arguments, stdin and verdict, before and after uninstall', () => {
    const world = project({ init: false });
    const logging = (name) => `#!/bin/sh\n{ echo "${name} $1"; cat; } >> ../log\n`;
    world.write({ [`${folder}/pre-push`]: logging('pre-push'), [`${folder}/post-commit`]: logging('post-commit') });
    world.write({ [`${folder}/pre-commit`]: '#!/bin/sh\ntest ! -e ../veto\n' });
    world.sh(setUp);
    const config = world.read('.git/config');

    world.cli('init');
    world.accept();
    world.push('feature');
    const head = world.git('rev-parse', 'HEAD');
    expect(world.read('../log')).toBe(
      `post-commit \npre-push origin\nrefs/heads/feature ${head} refs/heads/feature ${'0'.repeat(40)}\n`,
    );
    world.write({ '../veto': '' });
    expect(world.sh('git commit --allow-empty -m x').code).toBe(1);

    world.cli('uninstall');
    expect([world.read('.git/config'), world.exists('.rlcr/config.yaml')]).toEqual([config, false]);
    expect(world.sh('git commit --allow-empty -m x').code).toBe(1);
  });
});

test('a second init changes nothing, and neither touches a tracked file', () => {
  const world = project({ files: { '.husky/pre-commit': 'true\n', '.rlcr/config.yaml': 'max_rounds: 3\n' } });
  const snapshot = () => world.sh('find . -type f ! -name index | sort | xargs cksum').stdout;
  const before = snapshot();
  expect([world.cli('init').code, snapshot(), world.git('status', '--porcelain')]).toEqual([0, before, '']);
});

describe("on a GUI client's bare PATH", () => {
  function bare() {
    const world = project();
    world.start();
    world.sh(
      'mkdir ../bare; for tool in git sh cat grep basename dirname; do ln -s "$(command -v $tool)" ../bare; done',
    );
    return [world, { env: { PATH: `${world.top}/bare` } }];
  }

  test('the recorded Node is used', () => {
    const [world, options] = bare();
    expect(world.sh(BREACH, options)).toMatchObject(REFUSED_COMMIT);
  });

  test('with that Node gone, PATH is tried, and then a session refuses with the fix', () => {
    const [world, options] = bare();
    world.sh('echo recorded_node=/gone/node >> .git/rlcr/shims/recorded.sh');
    expect(world.sh(BREACH)).toMatchObject(REFUSED_COMMIT);
    expect(world.sh('git commit --allow-empty -m x', options)).toMatchObject({
      code: 1,
      out: expect.stringContaining('run: rlcr-check init'),
    });
    world.cli('cancel');
    expect(world.sh('git commit --allow-empty -m x', options).code).toBe(0);

    const [, wayOut] = /for good: (.*)/.exec(world.sh('git push origin HEAD', options).out);
    expect(world.sh(`${wayOut}; git push origin HEAD`, options).code).toBe(0);
  });
});
