import type { Lock, Session } from '../../schemas/session.ts';
import type { Repo } from '../git/repo.ts';
import { type Breach, findBreaches, isFolderLock, type Place } from '../loop/plan/locks.ts';
import type { Problem } from '../loop/problem.ts';
import { withTicksOf } from '../markdown/boxes.ts';
import { cliCommand } from '../process/installation.ts';
import { readBytes } from './files.ts';
import { snapshotFile } from './layout.ts';
import { sessionBreaches } from './locks/breaches.ts';
import { see, textIn, type Where } from './locks/places.ts';
import { HEAD, wayBack } from './locks/way-back.ts';

const DIFF_LINES = 40;
const DIFF_TIMEOUT_MS = 500;
/** Each costs a few calls of git, and nobody reads more. */
const BREACHES_SHOWN = 20;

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

const VERBS: Record<Breach['kind'], string> = { changed: 'was changed', deleted: 'is missing', created: 'was created' };
const SEMANTICS: Record<Session['lock_semantic'], string> = {
  spec: 'it is the contract being executed',
  attestation: 'it is attested unchanged during this session',
};

export function breachMessage({ kind, lock }: Breach, place: Place, semantic: Session['lock_semantic']): string {
  const subject = isFolderLock(lock) ? `A file under the locked ${lock.path}` : 'This locked file';
  return `${subject} ${VERBS[kind]} in the ${place} (lock-as-${semantic}: ${SEMANTICS[semantic]}).`;
}

/** How one place differs from bare locks, byte for byte. */
export async function breachesIn(repo: Repo, locks: Lock[], where: Where): Promise<Breach[]> {
  return findBreaches(locks, await see(repo, locks, where), where.place);
}

/** Ticks are no part of the breach, so the difference leaves them out. */
async function difference(repo: Repo, session: Session, where: Where, breach: Breach): Promise<string | undefined> {
  const { path, kind, lock } = breach;
  const was = kind === 'changed' ? readBytes(repo.root, snapshotFile(session, path))?.toString() : undefined;
  const is = was === undefined ? null : await textIn(repo, where, path);
  if (was === undefined || is === null) return undefined;
  return describeChange(lock.unticked ? withTicksOf(was, is) : was, is);
}

function advice({ root }: Repo, { plan }: Session, { path, lock }: Breach): string {
  const cli = cliCommand(root);
  if (path !== plan.path) return `To amend it, the operator runs "${cli} cancel" and restarts. Otherwise restore it:`;
  const ticks = lock.unticked ? 'Only its boxes may be ticked. ' : '';
  const kept = lock.unticked ? ', which keeps the ticks' : '';
  return `${ticks}Put status lines and notes in the round's summary. To reword it, the operator runs "${cli} amend". Otherwise restore it${kept}:`;
}

/** Checks a session's locks in one place. Each problem shows the difference and how to undo it. */
export async function checkLocks(repo: Repo, session: Session, where: Where): Promise<Problem[]> {
  const breaches = await sessionBreaches(repo, session, where);
  if (breaches.length === 0) return [];
  const inHead = new Set((await sessionBreaches(repo, session, HEAD)).map(({ path }) => path));
  const describe = async (breach: Breach): Promise<Problem> => ({
    code: `lock-as-${session.lock_semantic}`,
    file: breach.path,
    message: breachMessage(breach, where.place, session.lock_semantic),
    detail: await difference(repo, session, where, breach),
    fix: advice(repo, session, breach),
    commands: await wayBack(repo, session, where, breach, inHead.has(breach.path)),
  });
  return Promise.all(breaches.slice(0, BREACHES_SHOWN).map(describe));
}
