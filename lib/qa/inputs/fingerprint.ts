import { readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import { sha256 } from '../../git/content.ts';
import { withoutVersion } from './manifest.ts';
import { ABSENT, type Input, inputNamed } from './names.ts';
import { UNLISTED } from './walk.ts';

/** Past this, a file is known by its size and times. */
const LARGEST_HASHED = 64 * 1024 * 1024;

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
  const executable = stats.mode & 0o100 ? '+x' : '';
  if (kind === 'presence') return `file${executable}`;
  if (stats.size > LARGEST_HASHED) return digest(stampOf(stats));
  const bytes = readFileSync(path);
  if (kind === 'manifest') return digest(withoutVersion(bytes.toString()));
  return sha256(bytes).slice(0, 24) + executable;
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
