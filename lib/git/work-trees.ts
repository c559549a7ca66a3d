import { git, type Repo, records } from './repo.ts';

export interface LinkedTree {
  root: string;
  head: string | null;
  /** Null on a detached HEAD. */
  branch: string | null;
  isLocked: boolean;
  /** Git still lists it, but its folder is gone. */
  isMissing: boolean;
}

/** The clone's work trees, the main one first. */
export async function listWorkTrees(repo: Repo): Promise<LinkedTree[]> {
  return (await git(repo, ['worktree', 'list', '--porcelain']))
    .split('\n\n')
    .filter(Boolean)
    .map((block) => {
      const lines = records(block, '\n');
      const field = (name: string): string | null =>
        lines.find((line) => line.startsWith(name))?.slice(name.length) ?? null;
      return {
        root: field('worktree ') ?? '',
        head: field('HEAD '),
        branch: field('branch refs/heads/'),
        isLocked: field('locked') !== null,
        isMissing: field('prunable') !== null,
      };
    });
}
