import type { JournalEntry } from '../../schemas/journal.ts';
import { changedPaths } from '../git/content.ts';
import { changesIn } from '../git/history.ts';
import { type Refs, remoteTrunkTips } from '../git/refs.ts';
import type { Repo } from '../git/repo.ts';
import { versionsIn } from '../loop/coverage.ts';
import { hasLanded } from '../store/published.ts';

/** One ref of a push. */
export interface Outgoing {
  /** The ref's full name on the remote. */
  ref: string;
  commit: string;
  /** Its branch here, and its branch on the remote. Null for a tag or a bare commit. */
  localBranch: string | null;
  remoteBranch: string | null;
  /** Where the remote's ref stands, if it exists and this clone has that commit. */
  remoteTip: string | null;
  /** The commits that the remote does not have yet. */
  commits: string[];
  /** Commits that the remote has, and that this work may have been rebased onto. */
  bases: string[];
}

function isOnBranch({ branch }: JournalEntry, { localBranch, remoteBranch }: Outgoing): boolean {
  return branch !== null && (branch === localBranch || branch === remoteBranch);
}

/** Sessions whose unaccepted files go out in other commits, as after a cherry-pick or a squash. */
async function copiedFrom(repo: Repo, entries: JournalEntry[], outgoing: Outgoing): Promise<JournalEntry[]> {
  const suspects = entries.filter(({ changes, pushed }) => changes.length > 0 && !pushed?.confirmed);
  if (suspects.length === 0) return [];
  const accepted = versionsIn(entries.flatMap(({ receipt }) => receipt?.files ?? []));
  const going = versionsIn(await changesIn(repo, outgoing.commits));
  return suspects.filter(({ changes }) =>
    [...versionsIn(changes)].some((version) => going.has(version) && !accepted.has(version)),
  );
}

/** An accepted change that is pushed and awaits its merge is altered by any later edit to its files. */
async function reworks(repo: Repo, { receipt }: JournalEntry, outgoing: Outgoing, refs: Refs): Promise<boolean> {
  if (!receipt || !outgoing.remoteTip || outgoing.remoteBranch === refs.trunk) return false;
  const edited = new Set(await changedPaths(repo, outgoing.remoteTip, outgoing.commit));
  return receipt.files.some(({ path }) => edited.has(path)) && !(await hasLanded(repo, receipt, remoteTrunkTips(refs)));
}

async function holdsBranch(repo: Repo, entry: JournalEntry, outgoing: Outgoing, refs: Refs): Promise<boolean> {
  if (entry.open) return true;
  if (entry.pushed?.confirmed) return reworks(repo, entry, outgoing, refs);
  return !(
    entry.receipt &&
    entry.receipt.files.length > 0 &&
    (await hasLanded(repo, entry.receipt, remoteTrunkTips(refs)))
  );
}

/** The sessions on whose account this ref needs a receipt, newest first. */
export async function sessionsBehind(
  repo: Repo,
  entries: JournalEntry[],
  outgoing: Outgoing,
  refs: Refs,
): Promise<JournalEntry[]> {
  const going = new Set(outgoing.commits);
  const behind = new Set([
    ...entries.filter(({ commits }) => commits.some((commit) => going.has(commit))),
    ...(await copiedFrom(repo, entries, outgoing)),
  ]);
  // The branch's latest session speaks for the earlier ones, whose work it inherited or left behind.
  const onBranch = entries.filter((entry) => isOnBranch(entry, outgoing));
  const [latest] = onBranch;
  if (latest && (await holdsBranch(repo, latest, outgoing, refs))) {
    for (const entry of onBranch) if (entry === latest || !entry.pushed?.confirmed) behind.add(entry);
  }
  return entries.filter((entry) => behind.has(entry));
}
