import { expect, test } from 'vitest';
import { answer, finding, PLAN } from '../support/loop.js';
import { driven } from './support.js';

test('an old session goes once it is merged, and one that the gate needs stays', () => {
  const repo = driven();
  repo.accept();
  const merged = repo.status();
  repo.push('HEAD:main');
  repo.git('switch', '-q', '-c', 'other');
  repo.start();
  repo.round(answer({ findings: [finding('Totals ignore tax')] }));
  repo.cli('cancel');
  const cancelled = repo.status();

  expect(repo.cli('prune').out).toContain('no closed session is older than 30d');
  expect(repo.json('prune', '--older-than', '0', '--dry-run').sessions).toMatchObject([
    { id: merged.id, kept: null },
    { id: cancelled.id, kept: 'the push gate needs it' },
  ]);
  expect(repo.exists(merged.dir)).toBe(true);
  expect(repo.cli('prune', '--older-than', '0').out).toContain(`Removed session ${merged.id}`);
  const left = ({ id, dir }) => [repo.exists(dir), repo.exists(`.git/rlcr/journal/${id}.json`)];
  expect([left(merged), left(cancelled)]).toEqual([
    [false, false],
    [true, true],
  ]);
  expect(repo.push().out).toContain('push refused');
});

test('a work tree goes once its branch is merged, however, and never with uncommitted or later work', () => {
  const repo = driven({ branch: 'main' });
  repo.write({ 'cart.md': PLAN });
  repo.drive('cart.md', '--worktree', '--no-finalize');
  const tree = repo.at('../repo.worktrees/cart');
  const reason = () => repo.json('prune').work_trees[0].kept;
  expect(reason()).toBe('its branch is not merged');

  repo.sh('git merge -q --squash rlcr/cart && git commit -q -m Cart');
  tree.write({ 'notes.txt': 'Not saved yet.\n', 'cart.md': `${PLAN}More.\n` });
  expect(reason()).toBe('it has uncommitted work: cart.md, notes.txt');
  tree.write({ 'cart.md': PLAN });
  tree.commit({ 'notes.txt': 'Saved.\n' });
  expect(reason()).toBe('its branch is not merged');

  tree.git('reset', '-q', '--hard', 'HEAD^');
  expect(repo.cli('prune', '--dry-run').out).toBe(`Would remove work tree ${tree.root}\n`);
  expect(repo.cli('prune').out).toContain('git branch -D rlcr/cart');
  expect(tree.exists('.')).toBe(false);
  expect(repo.push('main').code).toBe(0);
});
