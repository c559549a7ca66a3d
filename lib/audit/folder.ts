import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { problemsOf, Refusal } from '../loop/problem.ts';
import { listed } from '../loop/text/wording.ts';
import { ifPresent, listDir, readAuthored } from '../store/files.ts';
import { SESSIONS_DIR } from '../store/layout.ts';
import { HUMANIZE_DIR, STATE_FILES } from './humanize-state.ts';

const ROUND_FILE = /^round-(\d{1,6})-(review-result|summary|prompt|contract|review-prompt)\.md$/i;
const OTHER_FILE =
  /^\.|\.tmp\.\d+$|^(?:plan|goal-tracker|finalize-\w+|methodology-analysis-\w+|session-lineage|exit-reason|lineage-stub)\.md$|^(?:bg-pending\.marker|locked|plan-amendment\.\w+)$/i;

function isStateFile(name: string): boolean {
  return STATE_FILES.some((known) => known === name);
}

/** One session's folder, and what its reader should be told about it. */
export class Folder {
  readonly dir: string;
  readonly notes: string[] = [];
  private readonly names: string[];

  constructor(dir: string) {
    this.dir = dir;
    this.names = listDir(dir, '.');
  }

  /** The files of one kind by their round, in order. */
  roundFiles(kind: 'review-result' | 'summary'): Map<number, string> {
    const found = this.names.flatMap((name) => {
      const [, round, its] = ROUND_FILE.exec(name) ?? [];
      return its?.toLowerCase() === kind ? [[Number(round), name] as const] : [];
    });
    return new Map(found.sort(([one], [other]) => one - other));
  }

  /** A file that cannot be read gives a note, since the rest may still tell the story. */
  read<Value>(name: string | undefined, parse: (text: string, file: string) => Value): Value | null {
    if (name === undefined) return null;
    try {
      const text = readAuthored(this.dir, name);
      return text === null ? null : parse(text, name);
    } catch (error) {
      const isSystem = (error as NodeJS.ErrnoException).syscall !== undefined;
      const cause = isSystem ? (error as Error).message : problemsOf(error)[0]?.message;
      this.notes.push(`${name} could not be read. ${cause}`);
      return null;
    }
  }

  /** Notes the rounds below the last that left no trace in `rounds`, and the files that belong to no session. */
  noteOddities(rounds: number[]): void {
    const gaps = rounds.flatMap((round, at) => {
      const from = (rounds[at - 1] ?? -1) + 1;
      return round === from ? [] : round === from + 1 ? `${from}` : `${from} to ${round - 1}`;
    });
    const unknown = this.names.filter((name) => !ROUND_FILE.test(name) && !OTHER_FILE.test(name) && !isStateFile(name));
    if (gaps.length > 0) this.notes.push(`There is no review of round ${listed(gaps)}.`);
    if (unknown.length > 0) this.notes.push(`Unknown files were left out: ${listed(unknown, 5)}.`);
  }
}

export function isSession(dir: string): boolean {
  return listDir(dir, '.').some((name) => ROUND_FILE.test(name) || isStateFile(name));
}

/** Deep enough for a folder of repositories' archives, and no more. */
const SEARCH_DEPTH = 4;

function sessionsUnder(dir: string, depth: number): string[] {
  const usual = [HUMANIZE_DIR, '.humanize-loop.local', SESSIONS_DIR].flatMap((home) =>
    listDir(dir, home)
      .filter((name) => !name.startsWith('.'))
      .map((name) => join(dir, home, name)),
  );
  if (usual.length > 0) return usual.filter(isSession);
  if (isSession(dir)) return [dir];
  if (depth === 0) return [];
  return (ifPresent(() => readdirSync(dir, { withFileTypes: true })) ?? [])
    .filter((entry) => !entry.isFile() && !entry.name.startsWith('.') && entry.name !== 'node_modules')
    .map(({ name }) => name)
    .sort()
    .flatMap((name) => sessionsUnder(join(dir, name), depth - 1));
}

/** The sessions at or under a path: one session, a folder of them, or a repository. */
export function findSessions(path: string): string[] {
  const found = sessionsUnder(path, SEARCH_DEPTH);
  if (found.length > 0) return found;
  const isFolder = ifPresent(() => readdirSync(path)) !== null;
  throw new Refusal({
    code: 'no-session',
    file: path,
    message: isFolder ? 'There is no session in this folder or below it.' : 'There is no such folder.',
    fix: `Name a folder with round-N-review-result.md files in it, or a folder of those such as ${HUMANIZE_DIR}.`,
  });
}
