import { describe, expect, test } from 'vitest';
import { printedCommands, project } from '../support/loop.js';
import { BREACH, GITS, gateRuns, HUSKY, REFUSED_COMMIT, REFUSED_PUSH, useGit, useProgram } from './installed.js';

const MARK = '{id: mark, name: mark, entry: touch ../ran, language: system, pass_filenames: false, always_run: true}';
const files = {
  'lefthook.yml':
    'pre-commit:\n  commands:\n    mark:\n      run: touch ../ran\npre-push:\n  commands:\n    fine:\n      run: "true"\n',
  '.pre-commit-config.yaml': `repos:\n- repo: local\n  hooks: [${MARK}]\n`,
  '.husky/pre-commit': 'touch ../ran\n',
};
const INSTALLS = { lefthook: 'lefthook install', 'pre-commit': 'pre-commit install', husky: HUSKY };

function worldOn(context, kind, tool) {
  const world = useGit(context, project({ files, init: false }), kind);
  if (tool && tool !== 'husky') useProgram(context, world, tool);
  return world;
}

function expectBothRun(world) {
  world.work();
  expect(world.exists('../ran')).toBe(true);
  expect(world.push()).toMatchObject(REFUSED_PUSH);
}

describe.each(GITS)('on the %s git', (kind) => {
  test.for(Object.keys(INSTALLS))('%s, installed before, runs beside the gates', (tool, context) => {
    const world = worldOn(context, kind, tool);
    expect(world.sh(INSTALLS[tool]).code).toBe(0);
    world.start();
    expectBothRun(world);
  });

  test('git-lfs, taken up later, uploads its objects', (context) => {
    const world = worldOn(context, kind, 'git-lfs');
    world.cli('init');
    // An older git's hooks are in the way, so git-lfs sets up its filters and then complains.
    expect(world.sh('git lfs install --local').code === 0).toBe(kind === 'newer');
    world.commit({ '.gitattributes': '*.bin filter=lfs -text\n', 'big.bin': 'payload' });
    expect(world.sh('git push -q "file://$PWD/../remote.git" HEAD').code).toBe(0);
    expect(world.sh('find ../remote.git/lfs/objects -type f -exec cat {} +').out).toBe('payload');
    world.start();
    world.work();
    expect(world.push()).toMatchObject(REFUSED_PUSH);
  });
});

describe('a newer git has the gates in its config', () => {
  test.for(Object.keys(INSTALLS))('so %s, installed later, runs beside them', (tool, context) => {
    const world = worldOn(context, 'newer', tool);
    world.start();
    expect(world.sh('git config core.hooksPath').out).toBe('');
    expect(world.sh(INSTALLS[tool]).code).toBe(0);
    expectBothRun(world);
  });

  test('and a setting that switches them off is undone at a stop, or named', (context) => {
    const world = worldOn(context, 'newer');
    world.start();
    world.git('config', '--global', 'hook.rlcr-pre-commit.enabled', 'false');
    expect(world.cli('next').out).toContain('Put the commit and push gates back');
    expect(world.sh(BREACH)).toMatchObject(REFUSED_COMMIT);

    world.git('config', 'hook.pre-push.enabled', 'false');
    expect(world.cli('next').out).toContain('gates are OFF');
    expect(world.sh(printedCommands(world.cli('init').out).join('\n')).out).toContain('hook.pre-push.enabled false');
  });
});

describe('on an older git', () => {
  test('status and doctor notice that lefthook displaced the gates, and a stop puts them back', (context) => {
    const world = worldOn(context, 'older', 'lefthook');
    world.start();
    world.sh('lefthook install --force');
    for (const command of ['status', 'doctor']) expect(world.cli(command).out).toMatch(/has\s+taken\s+their\s+place/);
    expect(world.cli('next').out).toMatch(/gates back[\s\S]*its own still run: pre-commit, pre-push/);
    expectBothRun(world);
    expect(world.cli('next').out).not.toContain('push gates');

    world.sh('rm ../ran; rlcr-check uninstall');
    world.work();
    expect([world.exists('../ran'), world.push().code]).toEqual([true, 0]);
  });

  test('lines added to a hook run once, whether above the gate or below', (context) => {
    const world = worldOn(context, 'older');
    world.start();
    const [commit, push] = ['pre-commit', 'pre-push'].map((name) => `.git/rlcr/hooks/${name}`);
    world.write({
      [commit]: `${world.read(commit)}echo below >> ../ran\n`,
      [push]: world.read(push).replace('\n', '\necho above >> ../ran\n'),
    });
    world.cli('next');
    expect([world.push().code, world.work() && world.read('../ran')]).toEqual([0, 'above\nbelow\n']);
  });

  test('the agent stop hook overrules a core.hooksPath that came after ours', (context) => {
    const world = worldOn(context, 'older');
    world.start();
    world.write({ '../theirs/pre-commit': '#!/bin/sh\ntouch ../ran\n' });
    world.sh(`printf '[core]\\n\\thooksPath = ../theirs\\n' >> .git/config`);
    const { stdout } = world.run('rlcr-check', ['hook', 'stop', '--host', 'claude'], { input: '{}' });
    expect(JSON.parse(stdout).systemMessage).toContain('Put the commit and push gates back');
    expectBothRun(world);
  });
});

describe('two gits on one clone', () => {
  test('the older is told that it has no gates, a stop gives it them, and each gate runs once', (context) => {
    const world = worldOn(context, 'newer');
    world.start();
    useGit(context, world, 'older');
    expect(world.json('status').gates_problem.message).toContain('a newer git set them up');
    world.cli('next');
    for (const kind of GITS) {
      useGit(context, world, kind).cli('init');
      expect(gateRuns(world, 'pre-commit', BREACH)).toBe(1);
      expect(gateRuns(world, 'pre-push', 'git push origin HEAD')).toBe(1);
      expect(
        world.sh('git checkout -q .; git commit -q --allow-empty -m Allowed; git push -q origin main:kept').code,
      ).toBe(0);
    }
  });

  test('doctor names an older git on the machine, and its fix holds through the next init', (context) => {
    const world = worldOn(context, 'older');
    world.sh('mkdir ../gui; cp -P ../git-bin/git ../gui');
    world.env.PATH += `:${world.top}/gui`;
    useGit(context, world, 'newer').start();
    const { out } = world.cli('doctor');
    expect(out).toContain('ignores the gates');
    world.sh(`${printedCommands(out).find((command) => command.includes('--hooks-folder'))}; rlcr-check init`);
    expect(world.cli('doctor').out).not.toContain('ignores the gates');
    expect(world.sh(BREACH.replace('git', '../gui/git'))).toMatchObject(REFUSED_COMMIT);
  });
});
