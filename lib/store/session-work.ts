import type { JournalEntry, LogMark } from '../../schemas/journal.ts';
import type { Receipt } from '../../schemas/receipt.ts';
import { isContent } from '../git/content.ts';
import { linesBetween, linesByCommit } from '../git/edited-lines.ts';
import { changesByCommit, isAncestor, newContentCommits } from '../git/history.ts';
import { headMoves } from '../git/reflog.ts';
import { stillReachable } from '../git/refs.ts';
import type { Repo } from '../git/repo.ts';
import { listWorkTrees } from '../git/work-trees.ts';
import { commitsMadeSince, renamedTo } from '../loop/branch/moves.ts';
import { isRemote, namedTarget, publishedTargets, type Refs, tipsOf } from '../loop/branch/targets.ts';
import { isWhole, likenessOf, lineSet } from '../loop/push/copies.ts';
import { readPointer } from './pointer.ts';

/** Where the remote has the branches that a session's work may be merged into. */
export function mergedTips(refs: Refs, { target }: Pick<JournalEntry, 'target'>): string[] {
  return tipsOf([...publishedTargets(refs), ...namedTarget(refs, target).filter(isRemote)]);
}

/** Whether a push that the gate let through really arrived. */
export async function hasArrived(repo: Repo, { pushed }: JournalEntry, { branches }: Refs): Promise<boolean> {
  return pushed !== null && (pushed.confirmed || isAncestor(repo, pushed.tip, ...tipsOf(branches.filter(isRemote))));
}

/** The work tree in which a session is open, wherever that has been moved to. */
export async function workTreeOf(repo: Repo, { id, work_tree }: JournalEntry): Promise<string | null> {
  const holdsIt = (root: string): boolean => {
    const pointer = readPointer(root);
    return pointer === 'corrupt' ? root === work_tree : pointer !== 'absent' && pointer.id === id;
  };
  return (
    [repo.root, work_tree].find(holdsIt) ?? (await listWorkTrees(repo)).map(({ root }) => root).find(holdsIt) ?? null
  );
}

/** An entry of 0.1.0 has no mark, and was active from its start unless it has a verdict. */
function activeSince({ active_since, verdict, started_at }: JournalEntry): LogMark | null {
  if (active_since !== undefined || verdict !== null) return active_since ?? null;
  return { time: Math.floor(Date.parse(started_at) / 1000), nth: 0 };
}

type Work = Pick<JournalEntry, 'commits' | 'strays'>;

/**
 * What was amended or rebased away on the road to an acceptance is nobody's work. If another branch still has it,
 * it counts as accepted where the accepted change has all its lines.
 */
async function afterAcceptance(repo: Repo, { base, head }: Receipt, work: Work): Promise<Work> {
  const kept = await stillReachable(repo, work.strays);
  if (kept.length === 0) return { ...work, strays: [] };
  const [accepted, edits] = await Promise.all([linesBetween(repo, base, head), linesByCommit(repo, kept)]);
  const lines = lineSet(accepted);
  const replaced = kept.filter((commit) => isWhole(likenessOf(edits.get(commit) ?? new Map(), lines)));
  return { commits: [...work.commits, ...replaced], strays: kept.filter((commit) => !replaced.includes(commit)) };
}

/**
 * Brings an open session's entry up to date with git, since its work tree may have commits that no stop has seen.
 * With a receipt, the work ends at the accepted commit.
 */
export async function withWorkSoFar(repo: Repo, entry: JournalEntry, refs: Refs): Promise<JournalEntry> {
  const tree = (await workTreeOf(repo, entry)) ?? entry.work_tree;
  const moves = await headMoves(repo, tree);
  const branch = entry.branch && renamedTo(moves, entry.branch, entry.started_at);
  const local = refs.branches.find(({ remote, name }) => remote === null && name === branch);
  const detached =
    branch === null ? (await listWorkTrees(repo)).find(({ root, branch }) => root === tree && !branch)?.head : null;
  const head = entry.receipt?.head ?? (branch === null ? detached : local?.tip) ?? entry.head;
  const mark = activeSince(entry);
  const made = new Set([...entry.strays, ...(mark ? [...entry.commits, ...commitsMadeSince(moves, mark)] : [])]);

  const published = mergedTips(refs, entry);
  const [onBranch, anywhere] = await Promise.all([
    newContentCommits(repo, [head], [entry.base, ...published]),
    newContentCommits(repo, [...made], [head, ...published]),
  ]);
  const commits = onBranch.filter((commit) => entry.receipt || !entry.plan_commits.includes(commit));
  const strays = anywhere.filter((commit) => made.has(commit));
  const work = entry.receipt ? await afterAcceptance(repo, entry.receipt, { commits, strays }) : { commits, strays };
  const steps = await changesByCommit(repo, entry.receipt ? work.strays : [...commits, ...strays]);
  const changes = [...steps.values()].flat().filter(({ path }) => isContent(path));
  return { ...entry, ...work, work_tree: tree, branch, head, changes };
}
