import type { Change, Receipt } from '../../schemas/receipt.ts';
import { acceptedFiles, whollyAccepted } from '../loop/branch/accepted.ts';
import { ancestorsIn, type Graph } from '../loop/branch/graph.ts';
import { unique } from '../loop/lists.ts';
import { type OwnChange, ownChange } from './own-change.ts';
import { replay } from './replay.ts';
import type { Repo } from './repo.ts';

function isSameVersion(one: Change, other: Change): boolean {
  return one.path === other.path && one.after === other.after;
}

/** Where an accepted change may end among these commits: as it was, or else where a rebase put its last file. */
function likelyTip({ head, files }: Receipt, commits: Graph, edits: Map<string, Change[]>): string | undefined {
  if (commits.has(head)) return head;
  const isAccepted = (change: Change): boolean => files.some((file) => isSameVersion(file, change));
  return [...commits.keys()].find((commit) => edits.get(commit)?.some(isAccepted));
}

/**
 * Where a review starts: where the branch met its target or, if it is stacked on accepted work, at that work's tip.
 * `edits` is what each of its commits changes, and `beneath` are the receipts of other branches.
 */
export async function baseOf(
  repo: Repo,
  { meeting, commits, changes: own, edits }: OwnChange & { meeting: string; edits: Map<string, Change[]> },
  targetTips: string[],
  beneath: Receipt[],
): Promise<string> {
  if (beneath.length === 0) return meeting;
  const likely = unique(beneath.flatMap((receipt) => likelyTip(receipt, commits, edits) ?? []));
  const read = await Promise.all(likely.map(async (tip) => ({ tip, ...(await ownChange(repo, tip, targetTips)) })));
  const accepted = read.filter(({ changes }) => whollyAccepted(changes, beneath));
  const topmost = accepted.filter(({ tip }) => !accepted.some((other) => other.tip !== tip && other.commits.has(tip)));
  const tips = topmost.map(({ tip }) => tip);
  const stacked = topmost.flatMap(({ changes }) => changes);
  // A cherry-pick, or a rebase that flattens a merge, puts accepted work above the branch's own commits.
  const above = acceptedFiles(own, beneath).filter((file) => !stacked.some((change) => isSameVersion(change, file)));
  const [only = meeting, ...others] = tips;
  if (others.length === 0 && above.length === 0 && ancestorsIn(commits, only).has(meeting)) return only;
  // No one commit holds all that the branch stands on, as after merging a newer target or a second accepted branch.
  return replay(repo, [...stacked, ...above], meeting, tips);
}
