import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { type JournalEntry, journalEntry } from '../../schemas/journal.ts';
import { parseJson } from '../authored/data.ts';
import { type Problem, problemsOf } from '../loop/problem.ts';
import { oneLine } from '../loop/text/printable.ts';
import { quote } from '../loop/text/shell-words.ts';
import { append, listDir, readBytes, write } from './files.ts';
import { sharedDir } from './layout.ts';

/** A file to a session, so that a stop touches only its own and one bad file spoils no other. */
function journalDir(commonDir: string): string {
  return `${sharedDir(commonDir)}/journal`;
}

export function readEntry(commonDir: string, id: string): JournalEntry | null {
  const file = `${journalDir(commonDir)}/${id}.json`;
  const bytes = readBytes(commonDir, file);
  const fix = `The journal entry is corrupt. If none of that session's work is still unreviewed: rm ${quote(file)}`;
  return bytes && parseJson(bytes.toString(), journalEntry, { file, code: 'journal-corrupt', fix });
}

export interface Journal {
  /** Newest first. */
  entries: JournalEntry[];
  unreadable: Problem[];
}

export function readJournal(commonDir: string): Journal {
  const journal: Journal = { entries: [], unreadable: [] };
  for (const name of listDir(commonDir, journalDir(commonDir)).reverse()) {
    try {
      const entry = name.endsWith('.json') ? readEntry(commonDir, name.slice(0, -'.json'.length)) : null;
      if (entry) journal.entries.push(entry);
    } catch (error) {
      journal.unreadable.push(...problemsOf(error).slice(0, 1));
    }
  }
  return journal;
}

export function writeEntry(commonDir: string, entry: JournalEntry): void {
  write(journalDir(commonDir), `${entry.id}.json`, `${JSON.stringify(entry)}\n`);
}

/**
 * Runs `use` with an id that no other work tree can take meanwhile. An id is the UTC time to the millisecond,
 * and always after the last one, so that ids sort in the order of their sessions.
 */
export async function withNewId<Value>(
  commonDir: string,
  last: JournalEntry | undefined,
  use: (id: Pick<JournalEntry, 'id' | 'started_at'>) => Promise<Value>,
): Promise<Value> {
  const dir = journalDir(commonDir);
  mkdirSync(dir, { recursive: true });
  for (let time = Math.max(Date.now(), Date.parse(last?.started_at ?? '') + 1 || 0); ; time += 1) {
    const started_at = new Date(time).toISOString();
    const id = started_at.replace(/[-:Z]/g, '').replace(/[T.]/g, '-');
    // A folder is made by one process only, and `recursive` tells the others by returning nothing.
    if (!mkdirSync(`${dir}/${id}.taken`, { recursive: true })) continue;
    try {
      if (!existsSync(`${dir}/${id}.json`)) return await use({ id, started_at });
    } finally {
      rmSync(`${dir}/${id}.taken`, { recursive: true });
    }
  }
}

export function removeEntry(commonDir: string, id: string): void {
  rmSync(`${journalDir(commonDir)}/${id}.json`, { force: true });
}

export function overridesLog(commonDir: string): string {
  return `${sharedDir(commonDir)}/overrides.jsonl`;
}

export function logOverride(commonDir: string, override: { remote: string; updates: string[]; reason: string }): void {
  const record = { schema: 1, at: new Date().toISOString(), ...override, reason: oneLine(override.reason) };
  append(commonDir, overridesLog(commonDir), `${JSON.stringify(record)}\n`);
}
