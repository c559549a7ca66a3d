import type { Change } from '../../schemas/receipt.ts';
import { boundaryOf, type Graph } from '../loop/branch/graph.ts';
import { changesBetween, emptyTree } from './content.ts';
import { mergeBase, newCommits } from './history.ts';
import type { Repo } from './repo.ts';

/** What a commit has that its target lacks. The review, the receipt, the push gate and `verify` all start from this. */
export interface OwnChange {
  /** Where it last met the target. Null if they share no history that this clone has. */
  meeting: string | null;
  /** The meeting, or else the empty tree. */
  from: string;
  commits: Graph;
  changes: Change[];
}

export async function ownChange(repo: Repo, tip: string, targetTips: string[]): Promise<OwnChange> {
  const commits = await newCommits(repo, [tip], targetTips);
  const [only = null, ...others] = commits.size === 0 ? [tip] : boundaryOf(commits);
  const meeting = others.length > 0 ? await mergeBase(repo, tip, targetTips) : only;
  const from = meeting ?? (await emptyTree(repo));
  return { meeting, from, commits, changes: await changesBetween(repo, from, tip) };
}
