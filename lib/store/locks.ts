import { statSync } from 'node:fs';
import { join } from 'node:path';
import type { Lock, Session } from '../../schemas/session.ts';
import { listTree, readBlob, sha256 } from '../git/content.ts';
import type { Repo } from '../git/repo.ts';
import { blobsIfStored, indexedBlobs } from '../git/work-tree.ts';
import { unique } from '../loop/lists.ts';
import { type Breach, findBreaches, isFolderLock, type Place, type Seen } from '../loop/plan/locks.ts';
import type { Problem } from '../loop/problem.ts';
import { quote, quotePath } from '../loop/text/shell-words.ts';
import { short } from '../loop/text/wording.ts';
import { cliCommand } from '../process/installation.ts';
import { filesUnder, ifPresent, readBytes } from './files.ts';
import { snapshotFile } from './layout.ts';

const DIFF_LINES = 40;
const DIFF_TIMEOUT_MS = 500;

function hashFiles(root: string, paths: string[]): Map<string, Seen> {
  const files = paths.flatMap((path) => (path.endsWith('/') ? filesUnder(root, path) : path));
  return new Map(
    files.flatMap((path) => {
      const bytes = readBytes(root, path);
      return bytes ? [[path, { sha256: sha256(bytes) }]] : [];
    }),
  );
}

async function blobsAt(repo: Repo, commit: string, paths: string[]): Promise<Map<string, string>> {
  return new Map((await listTree(repo, commit, paths, ['-r'])).map(({ path, id }) => [path, id]));
}

/** Locks each path as it now is. A folder locks every file in it, and the absence of any other. */
export async function takeLocks(repo: Repo, head: string, wanted: string[]): Promise<Lock[]> {
  const isFolder = (path: string): boolean => ifPresent(() => statSync(join(repo.root, path)).isDirectory()) ?? false;
  const paths = unique(wanted.map((path) => (!path.endsWith('/') && isFolder(path) ? `${path}/` : path)));
  const present = hashFiles(repo.root, paths);
  const [committed, stored] = await Promise.all([blobsAt(repo, head, paths), blobsIfStored(repo, [...present.keys()])]);
  return unique([...paths, ...present.keys()]).map((path) => ({
    path,
    sha256: present.get(path)?.sha256 ?? null,
    blob: committed.get(path) ?? stored.get(path) ?? null,
    tracked: committed.has(path),
  }));
}

/** Asks git only about files whose bytes differ, in case the difference is its own line-ending conversion. */
async function seeWorkTree(repo: Repo, locks: Lock[]): Promise<Map<string, Seen>> {
  const files = hashFiles(
    repo.root,
    locks.map(({ path }) => path),
  );
  const differing = findBreaches(locks, files, 'work tree').filter(({ kind }) => kind === 'changed');
  for (const [path, blob] of await blobsIfStored(
    repo,
    differing.map(({ path }) => path),
  ))
    files.set(path, { blob });
  return files;
}

export type Where = { place: 'work tree' | 'index' } | { place: 'commit'; commit: string };

async function see(repo: Repo, locks: Lock[], where: Where): Promise<Map<string, Seen>> {
  if (where.place === 'work tree') return seeWorkTree(repo, locks);
  const paths = locks.map(({ path }) => path);
  const blobs = await (where.place === 'commit' ? blobsAt(repo, where.commit, paths) : indexedBlobs(repo, paths));
  return new Map([...blobs].map(([path, blob]) => [path, { blob }]));
}

async function describeChange(was: string, is: string): Promise<string> {
  const unix = (text: string): string => text.replaceAll('\r\n', '\n');
  if (unix(was) === unix(is)) return 'Only the line endings differ.';
  const { structuredPatch } = await import('diff');
  const patch = structuredPatch('', '', unix(was), unix(is), '', '', { context: 1, timeout: DIFF_TIMEOUT_MS });
  const lines = patch?.hunks.flatMap((hunk) => [`@@ line ${hunk.newStart} @@`, ...hunk.lines]) ?? [
    'Most of it differs.',
  ];
  return [...lines.slice(0, DIFF_LINES), ...(lines.length > DIFF_LINES ? ['…'] : [])].join('\n');
}

/** Puts the locked bytes back everywhere that they may have gone wrong: on disk, in the index and in HEAD. */
function restoring({ path, lock }: Breach, session: Session, committed: boolean): string[] {
  const file = quotePath(path);
  const unstage = `git rm -q -f --cached --ignore-unmatch -- ${file}`;
  const commit = committed ? [`git commit -q -m ${quote(`Restore the locked ${path}`)}`] : [];
  if (lock.sha256 === null) return [unstage, `rm -f ${file}`, ...commit];
  if (lock.tracked) return [`git checkout -q ${short(session.start_head)} -- ${file}`, ...commit];
  return [unstage, `cp ${quotePath(snapshotFile(session, path))} ${file}`, ...commit];
}

const VERBS: Record<Breach['kind'], string> = { changed: 'was changed', deleted: 'is missing', created: 'was created' };
const SEMANTICS: Record<Session['lock_semantic'], string> = {
  spec: 'it is the contract being executed',
  attestation: 'it is attested unchanged during this session',
};

export function breachMessage({ kind, lock }: Breach, place: Place, semantic: Session['lock_semantic']): string {
  const subject = isFolderLock(lock) ? `A file under the locked ${lock.path}` : 'This locked file';
  return `${subject} ${VERBS[kind]} in the ${place} (lock-as-${semantic}: ${SEMANTICS[semantic]}).`;
}

export async function breachesIn(repo: Repo, locks: Lock[], where: Where): Promise<Breach[]> {
  return findBreaches(locks, await see(repo, locks, where), where.place);
}

/** Checks a session's locks in one place. Each problem shows the difference and how to undo it. */
export async function checkLocks(repo: Repo, session: Session, where: Where): Promise<Problem[]> {
  const files = await see(repo, session.locks, where);
  const breaches = findBreaches(session.locks, files, where.place);
  if (breaches.length === 0) return [];
  const inHead = await breachesIn(repo, session.locks, { place: 'commit', commit: 'HEAD' });
  const describe = async (breach: Breach): Promise<Problem> => {
    const { path, kind } = breach;
    const was = kind === 'changed' ? readBytes(repo.root, snapshotFile(session, path)) : null;
    const is =
      was &&
      (where.place === 'work tree' ? readBytes(repo.root, path) : await readBlob(repo, files.get(path)?.blob ?? ''));
    return {
      code: `lock-as-${session.lock_semantic}`,
      file: path,
      message: breachMessage(breach, where.place, session.lock_semantic),
      detail: was && is ? await describeChange(was.toString(), is.toString()) : undefined,
      fix: `To amend it, the operator runs "${cliCommand(repo.root)} cancel" and restarts. Otherwise restore it:`,
      commands: restoring(
        breach,
        session,
        inHead.some((other) => other.path === path),
      ),
    };
  };
  return Promise.all(breaches.map(describe));
}
