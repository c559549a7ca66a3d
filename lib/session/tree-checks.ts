import type { Session } from '../../schemas/session.ts';
import type { WorkTree } from '../git/work-tree.ts';
import { lockOn } from '../loop/plan/locks.ts';
import type { Problem } from '../loop/problem.ts';
import { quote } from '../loop/text/shell-words.ts';
import { listed } from '../loop/text/wording.ts';

export function checkBranch({ branch }: WorkTree, session: Session): Problem[] {
  if (branch === session.branch) return [];
  return [
    {
      code: 'wrong-branch',
      message: `The session is fixed to ${session.branch ?? 'a detached HEAD'}, but HEAD is ${branch ? `on ${branch}` : 'detached'}.`,
      fix: 'Finish any rebase that is under way, undo a rename with git branch -m, or switch back:',
      commands: [`git switch ${session.branch === null ? '--detach' : quote(session.branch)}`],
    },
  ];
}

export function checkCommitted(modified: string[]): Problem[] {
  if (modified.length === 0) return [];
  const message = `Only commits are reviewed, and these have uncommitted changes: ${listed(modified)}.`;
  return [
    { code: 'dirty-tree', file: modified[0], message, fix: 'Commit the changes, or set them aside with git stash.' },
  ];
}

export function newlyUntracked({ untracked }: WorkTree, { untracked_at_start }: Session): string[] {
  const known = new Set(untracked_at_start);
  return untracked.filter((path) => !known.has(path));
}

/** Locked files have a check of their own, and "commit it" would be the wrong advice for them. */
export function checkClean(tree: WorkTree, session: Session, breached: Problem[]): Problem[] {
  const isOwnProblem = (path: string): boolean => !breached.some(({ file }) => file === path);
  const strays = newlyUntracked(tree, session).filter((path) => isOwnProblem(path) && !lockOn(path, session.locks));
  const untracked: Problem = {
    code: 'untracked-files',
    file: strays[0],
    message: `These files are new and not in git, so no review would see them: ${listed(strays)}.`,
    fix: 'Commit them, delete them, or add them to .gitignore.',
  };
  return [...checkCommitted(tree.modified.filter(isOwnProblem)), ...(strays.length > 0 ? [untracked] : [])];
}
