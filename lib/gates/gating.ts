import type { JournalEntry } from '../../schemas/journal.ts';
import type { Change } from '../../schemas/receipt.ts';
import { changedPaths } from '../git/content.ts';
import { changesIn, existing, formerTips, hasCopy, newCommits } from '../git/history.ts';
import { type Refs, remoteTrunkTips } from '../git/refs.ts';
import type { Repo } from '../git/repo.ts';
import { versionsIn } from '../loop/push/changes.ts';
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

interface Question {
  repo: Repo;
  refs: Refs;
  outgoing: Outgoing;
  /** What the outgoing commits change. */
  changes: Change[];
  /** The file versions of those changes that no receipt has accepted. */
  unaccepted: Set<string>;
}

function touches(changes: Change[], paths: Iterable<string>): boolean {
  const wanted = new Set(paths);
  return changes.some(({ path }) => wanted.has(path));
}

/** What was committed to an accepted session's files afterwards, on its branch. */
async function laterEdits({ repo, refs }: Question, { branch, receipt }: JournalEntry): Promise<Change[]> {
  const tip = refs.branches.find(({ remote, name }) => remote === null && name === branch && name !== refs.trunk)?.tip;
  if (!receipt || !tip) return [];
  const { commits } = await newCommits(repo, tip, [
    ...remoteTrunkTips(refs),
    ...(await existing(repo, [receipt.base])),
  ]);
  const own = await changesIn(repo, commits);
  return own.filter(({ path }) => receipt.files.some((file) => file.path === path));
}

/** Whether a session's unaccepted work goes out in other commits, as after a cherry-pick or a squash. */
async function isCopied(question: Question, entry: JournalEntry): Promise<boolean> {
  const { repo, outgoing, changes, unaccepted } = question;
  const files = entry.receipt?.files ?? (entry.pushed?.confirmed ? [] : entry.changes);
  if (
    unaccepted.size === 0 ||
    !touches(
      changes,
      files.map(({ path }) => path),
    )
  )
    return false;
  const goesOut = (work: Change[]): boolean => [...versionsIn(work)].some((version) => unaccepted.has(version));
  if (!entry.receipt) return goesOut(files) || hasCopy(repo, outgoing.commits, entry, entry.commits);
  return goesOut(await laterEdits(question, entry)) && !(await isMerged(question, entry));
}

async function isMerged({ repo, refs }: Question, { receipt }: JournalEntry): Promise<boolean> {
  return receipt !== null && receipt.files.length > 0 && hasLanded(repo, receipt, remoteTrunkTips(refs));
}

/** An accepted change that is pushed and awaits its merge is altered by any later edit to its files. */
async function isReworked(question: Question, entry: JournalEntry): Promise<boolean> {
  const { repo, refs, outgoing } = question;
  if (!entry.receipt || !outgoing.remoteTip || outgoing.remoteBranch === refs.trunk) return false;
  const edited = await changedPaths(repo, outgoing.remoteTip, outgoing.commit);
  return touches(entry.receipt.files, edited) && !(await isMerged(question, entry));
}

/** The sessions of the pushed branch. The reflog finds those that it had under an earlier name. */
async function sessionsOfBranch({ repo, refs, outgoing }: Question, entries: JournalEntry[]): Promise<JournalEntry[]> {
  const { localBranch, remoteBranch } = outgoing;
  const former = localBranch && localBranch !== refs.trunk ? await formerTips(repo, localBranch) : [];
  const wasRenamed = ({ branch, head, base, pushed }: JournalEntry): boolean =>
    !pushed && head !== base && former.includes(head) && !refs.branches.some(({ name }) => name === branch);
  return entries.filter(
    (entry) => (entry.branch !== null && [localBranch, remoteBranch].includes(entry.branch)) || wasRenamed(entry),
  );
}

/** The branch's latest session speaks for the earlier ones, whose work it inherited or left behind. */
async function holdingBranch(question: Question, entries: JournalEntry[]): Promise<JournalEntry[]> {
  const onBranch = await sessionsOfBranch(question, entries);
  const unpushed = onBranch.filter(({ pushed }) => !pushed?.confirmed);
  const [latest] = onBranch;
  if (latest && unpushed.includes(latest) && !(await isMerged(question, latest))) return unpushed;
  const accepted = onBranch.find(({ receipt }) => receipt);
  return accepted && (await isReworked(question, accepted)) ? [accepted] : [];
}

/** The sessions on whose account this ref needs a receipt, newest first. */
export async function sessionsBehind(
  repo: Repo,
  entries: JournalEntry[],
  outgoing: Outgoing,
  refs: Refs,
): Promise<JournalEntry[]> {
  if (entries.length === 0) return [];
  const changes = await changesIn(repo, outgoing.commits);
  const accepted = versionsIn(entries.flatMap(({ receipt }) => receipt?.files ?? []));
  const unaccepted = new Set([...versionsIn(changes)].filter((version) => !accepted.has(version)));
  const question = { repo, refs, outgoing, changes, unaccepted };

  const going = new Set(outgoing.commits);
  const behind = new Set(await holdingBranch(question, entries));
  for (const entry of entries) {
    if (entry.commits.some((commit) => going.has(commit))) behind.add(entry);
    else if (behind.size === 0 && (await isCopied(question, entry))) behind.add(entry);
  }
  return entries.filter((entry) => behind.has(entry));
}
