import type { Lock } from '../../schemas/session.ts';
import { isFolderLock, lockOn } from '../loop/plan/locks.ts';
import { oneLine } from '../loop/text/printable.ts';
import { LESSONS_FILE, POINTER_FILE, QA_DIR, SESSIONS_DIR, sessionDir } from '../store/layout.ts';
import type { Effect } from './effects.ts';
import type { Objection } from './hosts.ts';

/** The guard only saves an agent a wasted stop. The sha256 check and the git gates are the authority. */

export interface Guarded {
  id: string;
  locks: Lock[];
  /** How the user calls the CLI. */
  cli: string;
}

const RECEIPTS_DIR = '.rlcr/receipts';
const IMPLEMENTERS_OWN = /\/(?:round-\d+-(?:contract|summary)|finalize-summary)\.md$/;

function isWithin(path: string, dir: string): boolean {
  return path === dir || path.startsWith(`${dir}/`);
}

/** Other files in these folders, such as the payload for `qa record`, are the agent's to keep there. */
function isToolWritten(path: string, id: string): boolean {
  if (isWithin(path, sessionDir(id)) && IMPLEMENTERS_OWN.test(path)) return false;
  return (
    ['.rlcr', SESSIONS_DIR, sessionDir(id), POINTER_FILE, QA_DIR, LESSONS_FILE].includes(path) ||
    [RECEIPTS_DIR, `${sessionDir(id)}/locked`, '.git/rlcr'].some((dir) => isWithin(path, dir)) ||
    ([SESSIONS_DIR, QA_DIR].some((dir) => isWithin(path, dir)) && /\.(?:md|diff)$/.test(path))
  );
}

/** The commands that a breach's own message prints must get through. */
function breaksLock(effect: Extract<Effect, { path: string }>, { id, locks }: Guarded): boolean {
  const { kind, path, copiedFrom } = effect;
  const lock = lockOn(path, locks);
  if (kind === 'write') return lock !== undefined && !isWithin(copiedFrom ?? '', sessionDir(id));
  return [lock ?? [], locks.filter((inner) => isWithin(inner.path, path))]
    .flat()
    .some((held) => held.sha256 !== null && !isFolderLock(held));
}

function objectionTo(effect: Effect, session: Guarded): Objection | null {
  const { id, cli } = session;
  if (!('path' in effect)) {
    const reason =
      effect.kind === 'verb'
        ? `"${effect.what}" is the user's decision, not the implementer's. They can run it in a terminal, or here with a "!" in front: ${cli} ${effect.what}`
        : `${effect.what} goes round the gates of session ${id}, which only the user may do. Run it without, and mend what the gate reports.`;
    return { allowed: 'operator', reason };
  }
  const path = oneLine(effect.path, 300);
  if (breaksLock(effect, session)) {
    const reason = `${path} is locked while session ${id} is open. If the work needs it changed, write a "## Blocked By Invariant" block in the round's summary and stop. The user can then run "${cli} cancel", amend it and restart.`;
    return { allowed: 'never', reason };
  }
  if (!isToolWritten(effect.path, id)) return null;
  const reason = `${path} is written by rlcr-check alone. Put what you have to say in the round's contract or summary, in ${sessionDir(id)}.`;
  return { allowed: 'never', reason };
}

/** The strongest objection to a tool call. Its paths are from the root of the work tree. */
export function objectionToAll(effects: Effect[], session: Guarded): Objection | null {
  const objections = effects.flatMap((effect) => objectionTo(effect, session) ?? []);
  return objections.find(({ allowed }) => allowed === 'never') ?? objections[0] ?? null;
}
