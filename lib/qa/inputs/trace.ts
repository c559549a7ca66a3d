import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { unique } from '../../loop/lists.ts';
import { PACKAGE_ROOT } from '../../process/installation.ts';
import { ifPresent } from '../../store/files.ts';
import { isBookkeeping, isFile, walk } from './disk.ts';
import { listingOf } from './names.ts';

const PRELOAD = join(PACKAGE_ROOT, 'dist/trace-preload.cjs');

/** Whether a command throws away the variable that loads the tracer. */
export function defeatsTracing(command: string): boolean {
  const replaces = /\bNODE_OPTIONS\b/.test(command) && !/\$\{?NODE_OPTIONS\b/.test(command);
  return replaces || /\benv\s+(?:-i|-|--ignore-environment)\s/.test(command);
}

/** The files that a command line names, such as a shell script or its input. */
export function filesNamedIn(root: string, command: string): string[] {
  // What follows `>` is written, not read.
  const words = command.replace(/>+\s*\S+/g, '').split(/[\s'"=<;|&()]+/);
  return words.filter((word) => !/^\/|\.\./.test(word) && isFile(root, word)).map((word) => join(word));
}

function inputsOf(root: string, note: string): string[] {
  const [kind, absolute] = [note.slice(0, 4), note.slice(5)];
  const path = absolute.slice(root.length + 1) || '.';
  if (isBookkeeping(path)) return [];
  if (kind === 'list') return [listingOf(path)];
  if (kind === 'tree') {
    const { files, folders } = walk(root, path);
    return [path, ...files, ...folders.map(listingOf)];
  }
  // Git reports a change to the file behind a link under that file's own name.
  const real = isFile(root, path) ? relative(root, realpathSync.native(absolute)) : path;
  return real.startsWith('../') ? [path] : [path, real];
}

/** Does some work with variables that make Node processes note what they read, and gives those inputs. */
export async function traced<Value>(
  root: string,
  nodeOptions: string,
  work: (env: NodeJS.ProcessEnv) => Promise<Value>,
): Promise<{ value: Value; read: string[] }> {
  const folder = mkdtempSync(join(tmpdir(), 'rlcr-trace-'));
  const file = join(folder, 'notes');
  try {
    const NODE_OPTIONS = `--require ${JSON.stringify(PRELOAD)} ${nodeOptions}`.trim();
    const value = await work({ NODE_OPTIONS, RLCR_TRACE_FILE: file, RLCR_TRACE_ROOT: root });
    const notes = unique((ifPresent(() => readFileSync(file, 'utf8')) ?? '').split('\0'));
    return { value, read: notes.filter((note) => note.startsWith(root, 5)).flatMap((note) => inputsOf(root, note)) };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
