import { readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { RECEIPTS_DIR, sha256 } from '../../git/content.ts';
import { ifPresent } from '../../store/files.ts';
import { PRIVATE_PATHS } from '../../store/layout.ts';
import { withoutVersion } from './manifest.ts';
import { ABSENT, type Input, inputNamed } from './names.ts';

/** Folders that a glob or a listing passes over, unless it starts inside one. */
const UNLISTED = new Set(['.git', '.rlcr', 'node_modules', '__pycache__', '.pytest_cache']);
const BOOKKEEPING = ['.git', RECEIPTS_DIR, ...PRIVATE_PATHS];
/** Where test runners keep caches, which every run rewrites. */
const TOOL_CACHE = /(?:^|\/)node_modules\/\.(?:cache|vite|vitest|vite-temp|tmp)(?:\/|$)/;
/** Past this, a file is known by its size and times. */
const LARGEST_HASHED = 64 * 1024 * 1024;

/** Whether a path changes merely because QA ran, and so is nobody's input. */
export function isBookkeeping(path: string): boolean {
  return path === '.rlcr' || TOOL_CACHE.test(path) || BOOKKEEPING.some((own) => `${path}/`.startsWith(`${own}/`));
}

export function isFile(root: string, path: string): boolean {
  try {
    return statSync(join(root, path)).isFile();
  } catch {
    return false;
  }
}

/** All that is under a folder, whether git tracks it, ignores it or has not met it. Links are not followed. */
export function walk(root: string, folder: string): { files: string[]; folders: string[] } {
  const found = { files: [] as string[], folders: [folder] };
  for (const parent of found.folders) {
    for (const entry of ifPresent(() => readdirSync(join(root, parent), { withFileTypes: true })) ?? []) {
      if (!UNLISTED.has(entry.name)) found[entry.isDirectory() ? 'folders' : 'files'].push(join(parent, entry.name));
    }
  }
  return found;
}

export function digest(value: unknown): string {
  return sha256(JSON.stringify(value)).slice(0, 24);
}

function stampOf({ ino, size, mtimeMs, ctimeMs }: Stats): string {
  return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
}

function measure(path: string, kind: Input['kind'], stats: Stats): string {
  if (stats.isDirectory()) {
    if (kind !== 'listing') return 'folder';
    const names = readdirSync(path).filter((name) => !UNLISTED.has(name));
    return digest(names.sort());
  }
  if (!stats.isFile()) return 'special';
  if (stats.size > LARGEST_HASHED) return digest(stampOf(stats));
  const bytes = readFileSync(path);
  if (kind === 'manifest') return digest(withoutVersion(bytes.toString()));
  return sha256(bytes).slice(0, 24) + (stats.mode & 0o100 ? '+x' : '');
}

export type Fingerprint = (name: string) => string;

/** Fingerprints inputs as they are at each call. A file is read again only if the system says that it was touched. */
export function fingerprinter(root: string): Fingerprint {
  const known = new Map<string, { stamp: string; fingerprint: string }>();
  return (name) => {
    const { kind, path } = inputNamed(name);
    try {
      const stats = statSync(`${root}/${path}`, { throwIfNoEntry: false });
      if (!stats) return ABSENT;
      const [stamp, last] = [stampOf(stats), known.get(name)];
      const fingerprint = last?.stamp === stamp ? last.fingerprint : measure(`${root}/${path}`, kind, stats);
      known.set(name, { stamp, fingerprint });
      return fingerprint;
    } catch (error) {
      // The scenario met the same error, and a change of it is a change of input.
      return `unreadable: ${(error as NodeJS.ErrnoException).code}`;
    }
  };
}

export function memoized<Value>(compute: (key: string) => Value): (key: string) => Value {
  const known = new Map<string, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Value;
  };
}
