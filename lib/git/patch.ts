import { CONTENT_ONLY } from './content.ts';
import { git, type Repo } from './repo.ts';

/** Plumbing, so that no user setting for colour, prefixes or external diffs changes what a reviewer sees. */
export function patchBetween(repo: Repo, from: string, to: string): Promise<string> {
  return git(repo, ['-c', 'core.quotePath=false', 'diff-tree', '-p', '-M', from, to, ...CONTENT_ONLY]);
}
