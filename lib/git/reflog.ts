import { join } from 'node:path';
import type { Move } from '../loop/branch/moves.ts';
import { type Repo, records, tryGit } from './repo.ts';

/** Oldest first. A ref with no log, or none yet to its name, has made no move. */
async function readMoves(repo: Repo, ref: string, where: string[] = []): Promise<Move[]> {
  const flags = ['--walk-reflogs', '--no-show-signature', '--date=unix', '--format=%H %gd %gs'];
  const { stdout } = await tryGit(repo, [...where, 'log', ...flags, ref, '--']);
  return records(stdout.toString(), '\n')
    .map((line) => /^(\w+) \S*@\{(\d+)\} ?(.*)/.exec(line) ?? [])
    .map(([, commit = '', time = '', action = '']) => ({ commit, time: Number(time), action }))
    .reverse();
}

/** Where a local branch has stood, under this name or an earlier one. */
export function branchMoves(repo: Repo, branch: string): Promise<Move[]> {
  return readMoves(repo, `refs/heads/${branch}`);
}

/** Where the HEAD of any of the repository's work trees has stood. */
export function headMoves(repo: Repo, workTree: string): Promise<Move[]> {
  return readMoves(repo, 'HEAD', workTree === repo.root ? [] : [`--git-dir=${join(workTree, '.git')}`]);
}

/** The same for this work tree, with the log begun if there is none. Git adds to a log whatever its settings say. */
export async function loggedHeadMoves(repo: Repo): Promise<Move[]> {
  const moves = await headMoves(repo, repo.root);
  if (moves.length > 0) return moves;
  // This fails before the first commit, which is refused in plainer words elsewhere.
  await tryGit(repo, ['update-ref', '--create-reflog', '-m', 'checkout: rlcr-check', 'HEAD', 'HEAD']);
  return headMoves(repo, repo.root);
}
