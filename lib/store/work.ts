import type { JournalEntry } from '../../schemas/journal.ts';
import { changesBetween } from '../git/content.ts';
import { commitsBetween, existing, resolveCommit } from '../git/history.ts';
import type { Repo } from '../git/repo.ts';
import { idsOf } from '../loop/lists.ts';

type Work = Pick<JournalEntry, 'head' | 'commits' | 'changes'>;

/** What a session has made or inherited, up to `head`. */
export async function workUpTo(repo: Repo, entry: JournalEntry, head: string): Promise<Work> {
  const needed = [entry.base, entry.start_head, head];
  // Cancelling must work even after git has pruned the commits that the session began with.
  if ((await existing(repo, needed)).length < needed.length)
    return { head, commits: entry.commits, changes: entry.changes };
  const [commits, changes] = await Promise.all([
    commitsBetween(repo, entry.base, head),
    entry.receipt ? [] : changesBetween(repo, entry.start_head, head),
  ]);
  return { head, commits: idsOf(commits), changes };
}

/** The same for a session that may have commits which no stop has seen. */
export async function workSoFar(repo: Repo, entry: JournalEntry): Promise<Work> {
  const detachedHere = entry.branch === null && entry.work_tree === repo.root;
  const tip = await resolveCommit(repo, detachedHere ? 'HEAD' : `refs/heads/${entry.branch}`);
  return workUpTo(repo, entry, tip ?? entry.head);
}
