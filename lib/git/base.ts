import type { Change, Receipt } from '../../schemas/receipt.ts';
import { whollyAccepted } from '../loop/branch/accepted.ts';
import { ancestorsIn, type Graph } from '../loop/branch/graph.ts';
import { unique } from '../loop/lists.ts';
import { changesByCommit } from './history.ts';
import { type OwnChange, ownChange } from './own-change.ts';
import { replay } from './replay.ts';
import type { Repo } from './repo.ts';

/** Where an accepted change may end among these commits: as it was, or else where a rebase put its last file. */
function likelyTip({ head, files }: Receipt, commits: Graph, edits: Map<string, Change[]>): string | undefined {
  if (commits.has(head)) return head;
  const isAccepted = ({ path, after }: Change): boolean =>
    files.some((file) => file.path === path && file.after === after);
  return [...commits.keys()].find((commit) => edits.get(commit)?.some(isAccepted));
}

/**
 * Where a review starts: where the branch met its target or, if it is stacked on accepted work, at that work's tip.
 * `beneath` are the receipts of other branches.
 */
export async function baseOf(
  repo: Repo,
  { meeting, commits }: OwnChange & { meeting: string },
  targetTips: string[],
  beneath: Receipt[],
): Promise<string> {
  if (beneath.length === 0) return meeting;
  const edits = await changesByCommit(repo, [...commits.keys()]);
  const likely = unique(beneath.flatMap((receipt) => likelyTip(receipt, commits, edits) ?? []));
  const read = await Promise.all(likely.map(async (tip) => ({ tip, ...(await ownChange(repo, tip, targetTips)) })));
  const accepted = read.filter(({ changes }) => whollyAccepted(changes, beneath));
  const topmost = accepted.filter(({ tip }) => !accepted.some((other) => other.tip !== tip && other.commits.has(tip)));
  const [first, second] = topmost;
  if (!first) return meeting;
  if (!second && ancestorsIn(commits, first.tip).has(meeting)) return first.tip;
  // The branch has merged a newer target, or a second accepted branch, so no one commit holds all that it stands on.
  const changes = topmost.flatMap((layer) => layer.changes);
  const tips = topmost.map(({ tip }) => tip);
  return replay(repo, changes, meeting, tips);
}
