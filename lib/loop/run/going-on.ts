import type { Session } from '../../../schemas/session.ts';
import { recoveryOf } from '../endings/recovery.ts';

/**
 * Whether `run` resumes a halted session. An impasse is out of any round's reach, so it stands until the operator has
 * waived something or committed, and one that needs the plan amended stands whatever they commit.
 */
export function mayResume(session: Session, head: string | null): boolean {
  const { exit, waivers } = session;
  if (!exit) return true;
  if (recoveryOf(session, exit, '').resolution === 'cancel-amend-restart') return false;
  return exit.reason !== 'impasse' || head !== session.head || waivers.some(({ id }) => exit.findings.includes(id));
}
