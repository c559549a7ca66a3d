import type { Session } from '../../schemas/session.ts';
import { readGateState } from '../gates/install.ts';
import type { Repo } from '../git/repo.ts';
import type { Breach } from '../loop/plan/locks.ts';
import type { Problem } from '../loop/problem.ts';
import { cliCommand } from '../process/installation.ts';
import { sessionBreaches } from '../store/locks/breaches.ts';
import { heldSince, isHeld } from '../store/mutex.ts';
import { RUN_OWNER, runMutex } from '../store/run.ts';
import { stopMutex } from '../store/session-mutexes.ts';

/** What is so in a work tree at this moment, and not in the state file. */
export interface Moment {
  now: string;
  /** How this installation is called from a shell. */
  cli: string;
  /** When the stop that is running began, if one is. */
  reviewingSince: string | null;
  /** Whether `run` is driving the session, or was until it was killed or interrupted. */
  run: 'driving' | 'gone' | null;
  breaches: Breach[];
  /** Why git does not run the gates. */
  gatesOff: Problem | null;
}

export async function readMoment(repo: Repo, session: Session): Promise<Moment> {
  const { status, owner } = session;
  const [breaches, gates] = await Promise.all([
    status === 'closed' ? [] : sessionBreaches(repo, session, { place: 'work tree' }),
    readGateState(repo),
  ]);
  const stoppedAt = heldSince(stopMutex(repo));
  return {
    now: new Date().toISOString(),
    cli: cliCommand(repo.root),
    reviewingSince: stoppedAt === null ? null : new Date(stoppedAt).toISOString(),
    run: isHeld(runMutex(repo.root)) ? 'driving' : owner === RUN_OWNER ? 'gone' : null,
    breaches,
    gatesOff: gates.problem,
  };
}
