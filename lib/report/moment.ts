import type { Session } from '../../schemas/session.ts';
import { readGateState } from '../gates/install.ts';
import { readRefs } from '../git/refs.ts';
import type { Repo } from '../git/repo.ts';
import type { Breach } from '../loop/plan/locks.ts';
import { type Problem, problemsOf } from '../loop/problem.ts';
import { cliCommand } from '../process/installation.ts';
import { readEntry } from '../store/journal.ts';
import { sessionBreaches } from '../store/locks/breaches.ts';
import { heldSince, isHeld } from '../store/mutex.ts';
import { RUN_OWNER, runMutex } from '../store/run.ts';
import { stopMutex } from '../store/session-mutexes.ts';
import { hasArrived } from '../store/session-work.ts';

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
  /** Whether the remote has the session's accepted work. */
  isPushed: boolean;
  /** Why git does not run the gates. */
  gatesOff: Problem | null;
}

async function isPushed(repo: Repo, { id, exit }: Session): Promise<boolean> {
  if (exit?.reason !== 'complete') return false;
  try {
    const entry = readEntry(repo.commonDir, id);
    return entry?.pushed?.accepted === true && (await hasArrived(repo, entry, await readRefs(repo)));
  } catch (error) {
    // A damaged journal is for the push gate to report.
    problemsOf(error);
    return false;
  }
}

export async function readMoment(repo: Repo, session: Session): Promise<Moment> {
  const { status, owner } = session;
  const [breaches, gates, pushed] = await Promise.all([
    status === 'closed' ? [] : sessionBreaches(repo, session, { place: 'work tree' }),
    readGateState(repo),
    isPushed(repo, session),
  ]);
  const stoppedAt = heldSince(stopMutex(repo));
  return {
    now: new Date().toISOString(),
    cli: cliCommand(repo.root),
    reviewingSince: stoppedAt === null ? null : new Date(stoppedAt).toISOString(),
    run: isHeld(runMutex(repo.root)) ? 'driving' : owner === RUN_OWNER ? 'gone' : null,
    breaches,
    isPushed: pushed,
    gatesOff: gates.problem,
  };
}
