import { renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { project } from '../support/loop.js';
import { PROJECT } from '../support/world.js';

const BREACH = 'echo x >> docs/plan.md; git commit -am x';
const HUSKY = `node ${PROJECT}node_modules/husky/bin.js`;
const refused = { code: 1, out: expect.stringContaining('lock-as-spec') };

describe('a real commit is refused', () => {
  test.each([
    ['after init from a subfolder', (world) => world.at('docs').cli('init') && world],
    [
      'in a work tree made later',
      (world) => world.cli('init') && world.sh('git worktree add -q -b b ../linked') && world.at('../linked'),
    ],
    [
      'after init in a linked work tree',
      (world) => world.sh('git worktree add -q -b b ../linked') && world.at('../linked').cli('init') && world,
    ],
    ['after git clean', (world) => world.cli('init') && world.sh('git clean -qxfd') && world],
    ["after the project's own husky installs again", (world) => world.cli('init') && world.sh(HUSKY) && world],
    [
      'after the repository is moved',
      (world) => {
        world.cli('init');
        renameSync(world.root, `${world.top}/moved`);
        return world.at('../moved');
      },
    ],
  ])('%s', (_, arrange) => {
    const world = arrange(project({ init: false }));
    expect(world.start().out).not.toContain('not installed');
    expect(world.sh(BREACH)).toMatchObject(refused);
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
    expect(world.sh(BREACH, options)).toMatchObject(refused);
  });

  test('with that Node gone, PATH is tried, and then a session refuses with the fix', () => {
    const [world, options] = bare();
    world.sh('echo recorded_node=/gone/node >> .git/rlcr/shims/recorded.sh');
    expect(world.sh(BREACH)).toMatchObject(refused);
    expect(world.sh('git commit --allow-empty -m x', options)).toMatchObject({
      code: 1,
      out: expect.stringContaining('run: rlcr-check init'),
    });
    world.cli('cancel');
    expect(world.sh('git commit --allow-empty -m x', options).code).toBe(0);
  });
});
