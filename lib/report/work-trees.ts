import type { Session } from '../../schemas/session.ts';
import type { Repo } from '../git/repo.ts';
import { listWorkTrees } from '../git/work-trees.ts';
import { type Problem, problemsOf } from '../loop/problem.ts';
import { isWaitOverdue } from '../loop/rounds/transitions.ts';
import { readLatestSession } from '../store/state.ts';
import { type Moment, readMoment } from './moment.ts';

/** A work tree's open session, or else its last one. */
export interface TreeSession {
  root: string;
  session: Session;
  moment: Moment;
}

export interface AllTrees {
  /** Those that need the operator first, and the newest first among equals. */
  sessions: TreeSession[];
  /** The work trees whose session cannot be read. */
  damaged: { root: string; problems: Problem[] }[];
}

/** Whether nothing more will happen until a person acts. */
export function needsOperator({ session, moment }: TreeSession): boolean {
  if (session.status !== 'active') return session.status === 'halted' || session.exit?.reason === 'rejected';
  if (moment.run) return moment.run === 'gone';
  return moment.breaches.length > 0 || isWaitOverdue(session, moment.now);
}

function rankOf(tree: TreeSession): number {
  const { status, exit } = tree.session;
  // The operator knows of a pause already.
  if (needsOperator(tree)) return exit?.reason === 'paused' ? 1 : 0;
  if (status === 'active') return 2;
  return exit?.reason === 'complete' ? 3 : 4;
}

export async function readAllTrees(repo: Repo): Promise<AllTrees> {
  const all: AllTrees = { sessions: [], damaged: [] };
  for (const { root } of await listWorkTrees(repo)) {
    try {
      const session = readLatestSession(root);
      if (session) all.sessions.push({ root, session, moment: await readMoment({ ...repo, root }, session) });
    } catch (error) {
      all.damaged.push({ root, problems: problemsOf(error) });
    }
  }
  all.sessions.sort((one, other) => rankOf(one) - rankOf(other) || other.session.id.localeCompare(one.session.id));
  return all;
}
