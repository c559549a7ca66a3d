import { existsSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, relative } from 'node:path';
import { PACKAGE_ROOT } from '../../process/installation.ts';
import { type Access, INTACT, NOTES_SUFFIX, type Note } from '../../process/preload/protocol.ts';
import { isBookkeeping } from './bookkeeping.ts';
import { memoized } from './memoized.ts';
import { listingOf, presenceOf } from './names.ts';
import { isFile, statAt, walk } from './walk.ts';

const PRELOAD = join(PACKAGE_ROOT, 'dist/trace-preload.cjs');

export const LOST_NOTES = 'some of its trace was lost';

/** The notes of each thread, by its id, in the order of their writing. */
export type Threads = Map<string, Note[]>;

export async function inScratchFolder<Value>(work: (folder: string) => Promise<Value>): Promise<Value> {
  const folder = mkdtempSync(join(tmpdir(), 'rlcr-trace-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Readies a folder for a trace, and gives the variables that make Node processes write one there. */
export function beginTrace(root: string, folder: string, nodeOptions = '', suite = ''): NodeJS.ProcessEnv {
  writeFileSync(join(folder, INTACT), '');
  return {
    NODE_OPTIONS: `--require ${JSON.stringify(PRELOAD)} ${nodeOptions}`.trim(),
    RLCR_TRACE_FOLDER: folder,
    RLCR_TRACE_ROOT: root,
    RLCR_TRACE_SUITE: suite,
    RLCR_TRACE_LAUNCH: '',
  };
}

/** Null if a note was lost. */
export function readTrace(folder: string): Threads | null {
  if (!existsSync(join(folder, INTACT))) return null;
  // Most lines are the same in every thread.
  const parse = memoized((line): Note => JSON.parse(line));
  const notesIn = (name: string): Note[] =>
    readFileSync(join(folder, name), 'utf8').split('\n').filter(Boolean).map(parse);
  const names = readdirSync(folder).filter((name) => name.endsWith(NOTES_SUFFIX));
  try {
    return new Map(names.map((name) => [basename(name, NOTES_SUFFIX), notesIn(name)]));
  } catch (error) {
    if (error instanceof SyntaxError) return null;
    throw error;
  }
}

export type Accessed = Extract<Note, { kind: Access }>;

export function isAccess(note: Note): note is Accessed {
  return ['read', 'load', 'scan', 'types', 'stat', 'list', 'tree'].includes(note.kind);
}

/** The names of the inputs that an access stands for. */
export function inputsOf(root: string, { kind, path }: Accessed): string[] {
  if (isBookkeeping(path)) return [];
  if (kind === 'list') return [listingOf(path)];
  if (kind === 'stat') return [statAt(root, path) ? presenceOf(path) : path];
  if (kind === 'tree') {
    const { files, folders } = walk(root, path);
    return [path, ...files, ...folders.map(listingOf)];
  }
  // Git reports a change to the file behind a link under that file's own name. Node loads by that name anyway.
  const real = kind !== 'load' && isFile(root, path) ? relative(root, realpathSync.native(join(root, path))) : path;
  return real === path || real.startsWith('../') ? [path] : [path, real];
}
