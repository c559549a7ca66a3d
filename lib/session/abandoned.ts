import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { JournalEntry } from '../../schemas/journal.ts';
import type { Repo } from '../git/repo.ts';
import { removeEntry, writeEntry } from '../store/journal.ts';
import { POINTER_FILE, sessionDir } from '../store/layout.ts';
import { workSoFar } from '../store/work.ts';

async function settle(repo: Repo, entry: JournalEntry): Promise<JournalEntry[]> {
  const { id, open, work_tree, start_head, verdict } = entry;
  if (!open || (work_tree !== repo.root && existsSync(join(work_tree, POINTER_FILE)))) return [entry];
  const work = await workSoFar(repo, entry);
  const neverBegan = work.head === start_head && verdict === null && !existsSync(join(repo.root, sessionDir(id)));
  if (neverBegan) {
    removeEntry(repo.commonDir, id);
    return [];
  }
  const closed = { ...entry, ...work, open: false, verdict: verdict ?? 'cancelled' };
  writeEntry(repo.commonDir, closed);
  return [closed];
}

/**
 * Closes the journal's open entries whose session is gone, and drops those of a `start` that was cut short.
 * Call it only when this work tree has no readable open session.
 */
export async function closeAbandoned(repo: Repo, entries: JournalEntry[]): Promise<JournalEntry[]> {
  return (await Promise.all(entries.map((entry) => settle(repo, entry)))).flat();
}
