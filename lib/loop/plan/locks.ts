import type { Lock } from '../../../schemas/session.ts';

/** A file as one place has it. The index and commits know only blobs. */
export interface Seen {
  sha256?: string;
  blob?: string;
}

export type Place = 'work tree' | 'index' | 'commit';

export interface Breach {
  path: string;
  kind: 'changed' | 'deleted' | 'created';
  lock: Lock;
}

export function isFolderLock(lock: Lock): boolean {
  return lock.path.endsWith('/');
}

/** macOS spells accents either way, and reviewers copy what they saw. */
export function lockOn(path: string, locks: Lock[]): Lock | undefined {
  const wanted = path.normalize('NFC');
  return (
    locks.find((lock) => lock.path.normalize('NFC') === wanted) ??
    locks.find((lock) => isFolderLock(lock) && wanted.startsWith(lock.path.normalize('NFC')))
  );
}

function breachOf(lock: Lock, seen: Seen | undefined, place: Place): Breach['kind'] | null {
  if (lock.sha256 === null) return seen ? 'created' : null;
  if (!seen) return lock.tracked || place === 'work tree' ? 'deleted' : null;
  return seen.sha256 === lock.sha256 || seen.blob === lock.blob ? null : 'changed';
}

/** The one check behind both lock semantics. `files` holds whatever the place has at or under the locked paths. */
export function findBreaches(locks: Lock[], files: Map<string, Seen>, place: Place): Breach[] {
  return locks.flatMap((lock): Breach[] => {
    if (isFolderLock(lock)) {
      return [...files.keys()]
        .filter((path) => lockOn(path, locks) === lock)
        .map((path) => ({ path, kind: 'created', lock }));
    }
    const kind = breachOf(lock, files.get(lock.path), place);
    return kind ? [{ path: lock.path, kind, lock }] : [];
  });
}
