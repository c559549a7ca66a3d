// A clone as 0.1.0 left it: its hooks, a committed receipt on `accepted`, an open session on `feature`, and QA evidence.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { answer, project } from '../support/loop.js';
import { CLI, PROJECT } from '../support/world.js';
import { BREACH, GITS, gateRuns, REFUSED_COMMIT, REFUSED_PUSH, useGit } from './installed.js';

const { history, files } = JSON.parse(readFileSync(`${PROJECT}test/fixtures/release-0.1.0/clone.json`, 'utf8'));

/** The package has been replaced where it stood, and nothing else has been touched. */
function upgraded() {
  const world = project({ init: false });
  world.run('git', ['fast-import', '--quiet', '--force'], { input: history });
  world.sh('git reset -q --hard; git push -qf origin main; git config include.path rlcr/config');
  const places = { top: world.top, cli: CLI, node: process.execPath };
  for (const [file, text] of Object.entries(files))
    world.write({ [file]: text.replace(/<(top|cli|node)>/g, (_, name) => places[name]) });
  return world;
}

test.for(GITS)('on the %s git, all of it goes on with no new init', (kind, context) => {
  const world = useGit(context, upgraded(), kind);
  expect(world.cli('status').out).not.toContain('push gates');
  expect(world.sh(BREACH)).toMatchObject(REFUSED_COMMIT);
  world.git('checkout', '.');
  expect([world.push(), world.push('accepted').code]).toMatchObject([REFUSED_PUSH, 0]);
  expect(world.cli('verify', 'accepted').code).toBe(0);
  expect(world.json('status').findings).toMatchObject([{ id: 'F-1', status: 'open' }]);

  world.work('docs/tax.md');
  world.fill();
  world.reviewer(answer({ prior: { 'F-1': 'fixed' } }));
  const ended = world.cli('next');
  expect(ended).toMatchObject({ code: 0, out: expect.not.stringContaining('push gates') });
  // Evidence holds only on the Node that it was captured with.
  const evidence = JSON.stringify(files).includes(process.version) ? 'carried' : 'live';
  expect(world.lastPrompt()).toContain(`totals: pass, ${evidence}`);
  expect(world.read('.git/rlcr/shims/agent-hook.sh')).toBe(world.read(`${PROJECT}hooks/agent-hook.sh`));
  expect(world.push().code).toBe(0);
  world.work();
  expect(gateRuns(world, 'pre-push', 'git push origin HEAD')).toBe(1);
  expect(world.push()).toMatchObject(REFUSED_PUSH);
});

test('init on a newer git moves the gates to its config, and frees core.hooksPath', (context) => {
  const world = useGit(context, upgraded(), 'newer');
  world.cli('init');
  expect(world.sh('git config core.hooksPath').out).toBe('');
  expect(world.push()).toMatchObject(REFUSED_PUSH);
});
