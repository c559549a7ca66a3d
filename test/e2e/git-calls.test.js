import { expect, onTestFinished, test, vi } from 'vitest';
import { changedPaths } from '../../lib/git/content.ts';
import { git } from '../../lib/git/repo.ts';
import { gitVersion } from '../../lib/git/version.ts';
import { scratch } from '../support/loop.js';

test('a call of git leaves no timer to wait for, also when it prints nothing', async () => {
  const repo = scratch();
  const timer = vi.spyOn(globalThis, 'setTimeout');
  onTestFinished(() => timer.mockRestore());
  const answers = [await gitVersion(), await git(repo, ['tag'])];
  expect([answers, timer.mock.calls.filter(([, delay]) => delay > 0)]).toEqual([
    [expect.stringMatching(/^\d/), ''],
    [],
  ]);
});

test('an answer about ids is kept, and one about a name follows the name', async () => {
  const repo = scratch();
  const [base, first] = [repo.git('rev-parse', 'HEAD'), repo.commit({ a: '1' })];
  const ask = async () => [await changedPaths(repo, base, first), await changedPaths(repo, base, 'HEAD')];
  expect(await ask()).toEqual([['a'], ['a']]);
  repo.commit({ b: '2' });
  expect(await ask()).toEqual([['a'], ['a', 'b']]);
  repo.write({ '.git/objects': null });
  expect(await changedPaths(repo, base, first)).toEqual(['a']);
});
