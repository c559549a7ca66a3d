import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { type JournalEntry, journalEntry } from '../../schemas/journal.ts';
import type { Receipt } from '../../schemas/receipt.ts';
import { parseJson } from '../authored/data.ts';
import { type Problem, problemsOf, unlessRefused } from '../loop/problem.ts';
import { oneLine } from '../loop/text/printable.ts';
import { quote } from '../loop/text/shell-words.ts';
import { append, ifPresent, listDir, readBytes, write } from './files.ts';
import { sharedDir } from './layout.ts';

const OBJECT_ID = /[0-9a-f]{40,64}/g;

/** A file to a session, so that a stop touches only its own and one bad file spoils no other. */
function journalDir(commonDir: string): string {
  return `${sharedDir(commonDir)}/journal`;
}

function entryFile(commonDir: string, id: string): string {
  return `${journalDir(commonDir)}/${id}.json`;
}

/** Oldest first. */
function entryIds(commonDir: string): string[] {
  return listDir(commonDir, journalDir(commonDir))
    .filter((name) => name.endsWith('.json'))
    .map((name) => name.slice(0, -'.json'.length));
}

export function readEntry(commonDir: string, id: string): JournalEntry | null {
  const file = entryFile(commonDir, id);
  const bytes = readBytes(commonDir, file);
  const fix = `The journal entry is corrupt. If none of that session's work is still unreviewed: rm ${quote(file)}`;
  return bytes && parseJson(bytes.toString(), journalEntry, { file, code: 'journal-corrupt', fix });
}

export interface Journal {
  /** Newest first. */
  entries: JournalEntry[];
  unreadable: Problem[];
}

/** Gives the journal back to at least the newest entry that passes the test, or else all of it. */
export type JournalReader = (isEnough?: (entry: JournalEntry) => boolean) => Journal;

/** However often it is asked, it reads each entry once. */
export function journalReader(commonDir: string): JournalReader {
  const unread = entryIds(commonDir);
  const journal: Journal = { entries: [], unreadable: [] };
  return (isEnough = () => false) => {
    let hasEnough = journal.entries.some(isEnough);
    while (!hasEnough && unread.length > 0) {
      try {
        const entry = readEntry(commonDir, unread.pop() ?? '');
        if (entry) journal.entries.push(entry);
        hasEnough = entry !== null && isEnough(entry);
      } catch (error) {
        journal.unreadable.push(...problemsOf(error).slice(0, 1));
      }
    }
    return journal;
  };
}

export function readJournal(commonDir: string): Journal {
  return journalReader(commonDir)();
}

/** The journal's receipts that name any of these commits or blobs, newest first. No other entry is parsed. */
export function journalReceiptsNaming(commonDir: string, objects: Set<string>): Receipt[] {
  const namesAny = (id: string): boolean =>
    ifPresent(() => readFileSync(entryFile(commonDir, id), 'utf8'))
      ?.match(OBJECT_ID)
      ?.some((object) => objects.has(object)) ?? false;
  const ids = entryIds(commonDir).filter(namesAny).reverse();
  return ids.flatMap((id) => unlessRefused(() => readEntry(commonDir, id))?.receipt ?? []);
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
      if (!existsSync(entryFile(commonDir, id))) return await use({ id, started_at });
    } finally {
      rmSync(`${dir}/${id}.taken`, { recursive: true });
    }
  }
}

export function removeEntry(commonDir: string, id: string): void {
  rmSync(entryFile(commonDir, id), { force: true });
}

export function overridesLog(commonDir: string): string {
  return `${sharedDir(commonDir)}/overrides.jsonl`;
}

export function logOverride(commonDir: string, override: { remote: string; updates: string[]; reason: string }): void {
  const record = { schema: 1, at: new Date().toISOString(), ...override, reason: oneLine(override.reason) };
  append(commonDir, overridesLog(commonDir), `${JSON.stringify(record)}\n`);
}
