import type { Session } from '../../../schemas/session.ts';
import { lockOn } from '../plan/locks.ts';
import type { Problem } from '../problem.ts';
import { quote, quotePath } from '../text/shell-words.ts';
import { listed } from '../text/wording.ts';

export interface WorkTree {
  /** Null before the first commit. */
  head: string | null;
  /** Null on a detached HEAD. */
  branch: string | null;
  /** Tracked paths that differ from HEAD, staged or not, in submodules too. */
  modified: string[];
  untracked: string[];
  /** Tracked files that differ on disk, and that git has been told not to look at. */
  hidden: string[];
  /** Tracked files that a sparse checkout leaves off the disk. */
  absent: string[];
}

/** More than this would not fit a command that anyone reads. The next stop names the rest. */
const PATHS_IN_A_COMMAND = 20;

function words(paths: string[]): string {
  return paths.slice(0, PATHS_IN_A_COMMAND).map(quotePath).join(' ');
}

export function checkBranch({ branch }: WorkTree, session: Session): Problem[] {
  if (branch === session.branch) return [];
  return [
    {
      code: 'wrong-branch',
      message: `The session is on ${session.branch ?? 'a detached HEAD'}, but HEAD is ${branch ? `on ${branch}` : 'detached'}.`,
      fix: 'Finish any rebase that is under way, or switch back and bring along what you committed here:',
      commands: [`git switch ${session.branch === null ? '--detach' : quote(session.branch)}`],
    },
  ];
}

export function checkCommitted(modified: string[]): Problem[] {
  if (modified.length === 0) return [];
  const message = `Only commits are reviewed, and these have uncommitted changes: ${listed(modified)}.`;
  const fix =
    'Finish any merge that is under way. Commit the changes, or set them aside with git stash. For a file in a submodule, do that inside it first.';
  return [{ code: 'dirty-tree', file: modified[0], message, fix }];
}

export function checkHidden(hidden: string[]): Problem[] {
  if (hidden.length === 0) return [];
  return [
    {
      code: 'hidden-changes',
      file: hidden[0],
      message: `These differ from the commit, and skip-worktree or assume-unchanged hides that from git: ${listed(hidden)}.`,
      fix: 'Let git see them, and then commit the changes or set them aside with git stash:',
      commands: ['skip-worktree', 'assume-unchanged'].map(
        (mark) => `git update-index --no-${mark} -- ${words(hidden)}`,
      ),
    },
  ];
}

/** A scenario that runs without the branch's own files says nothing of them. */
export function checkPresent(absent: string[]): Problem[] {
  if (absent.length === 0) return [];
  return [
    {
      code: 'sparse-changes',
      file: absent[0],
      message: `The branch changes these, and the scenarios would run without them, since they are not checked out: ${listed(absent)}.`,
      fix: 'Check out the whole tree:',
      commands: ['git sparse-checkout disable'],
    },
  ];
}

function checkTracked(strays: string[]): Problem[] {
  if (strays.length === 0) return [];
  const message = `These files are new and not in git, so no review would see them: ${listed(strays)}.`;
  return [
    { code: 'untracked-files', file: strays[0], message, fix: 'Commit them, delete them, or add them to .gitignore.' },
  ];
}

/**
 * Whether the files on disk are the commit.
 * Locked files have a check of their own, and "commit it" would be the wrong advice for them.
 */
export function checkClean(tree: WorkTree, session: Session, breached: Problem[]): Problem[] {
  const known = new Set(session.untracked_at_start);
  const isOwnProblem = (path: string): boolean => !breached.some(({ file }) => file === path);
  const isNew = (path: string): boolean => isOwnProblem(path) && !known.has(path);
  return [
    ...checkCommitted(tree.modified.filter(isOwnProblem)),
    ...checkHidden(tree.hidden.filter(isNew)),
    ...checkPresent(session.plan.scenarios.length > 0 ? tree.absent : []),
    ...checkTracked(tree.untracked.filter((path) => isNew(path) && !lockOn(path, session.locks))),
  ];
}
