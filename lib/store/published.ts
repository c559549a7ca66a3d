import type { JournalEntry } from '../../schemas/journal.ts';
import type { Receipt } from '../../schemas/receipt.ts';
import { changesIn, existing, hasCopy, isAncestor, newCommits } from '../git/history.ts';
import type { Repo } from '../git/repo.ts';
import { versionsIn } from '../loop/push/changes.ts';

/** How far back a squash or a rebase of accepted work is looked for. */
const COMMITS_SEARCHED = 500;

/** Whether the accepted change is in the history of these tips, as it was or squashed or rebased. */
export async function hasLanded(repo: Repo, receipt: Receipt, tips: string[]): Promise<boolean> {
  if (await isAncestor(repo, receipt.head, ...tips)) return true;
  const accepted = [...versionsIn(receipt.files)];
  const base = await existing(repo, [receipt.base]);
  for (const tip of accepted.length > 0 ? new Set(tips) : []) {
    const { commits } = await newCommits(repo, tip, base, COMMITS_SEARCHED);
    const changes = await changesIn(repo, commits);
    const [versions, paths] = [versionsIn(changes), new Set(changes.map(({ path }) => path))];
    if (accepted.every((version) => versions.has(version))) return true;
    // A squash that git merged with other edits to the same files has other bytes, and the same patch.
    if (receipt.files.every(({ path }) => paths.has(path)) && (await hasCopy(repo, commits, receipt))) return true;
  }
  return false;
}

/** Whether a push that the gate let through really arrived. */
export async function hasArrived(repo: Repo, { pushed }: JournalEntry, remoteTips: string[]): Promise<boolean> {
  return pushed !== null && (pushed.confirmed || (await isAncestor(repo, pushed.tip, ...remoteTips)));
}
