import type { Session } from '../../schemas/session.ts';
import { sha256 } from '../git/content.ts';
import { gitOrNull, type Repo } from '../git/repo.ts';
import { readWorkTree } from '../git/work-tree.ts';
import { problemsOf, Refusal } from '../loop/problem.ts';
import { mayResume } from '../loop/run/going-on.ts';
import type { WorkTree } from '../loop/stop/tree.ts';
import { cliCommand } from '../process/installation.ts';
import { readJournal } from '../store/journal.ts';
import { checkLocks } from '../store/locks.ts';
import type { GivenPlan } from '../store/plan.ts';
import { readOpenSession, readSession } from '../store/state.ts';
import { pathOf } from './request.ts';

/** What `run` does about one plan in one work tree. */
export type Course =
  | { kind: 'open'; plan: GivenPlan; from?: string; last: Session | null }
  | { kind: 'go-on'; session: Session }
  /** Its work is accepted as it stands, or it waits for the operator. */
  | { kind: 'leave'; session: Session };

/** The branch's last closed session, for this plan if one is named. Null too if its files are lost or elsewhere. */
function lastSession(repo: Repo, { branch }: WorkTree, plan: GivenPlan | null): Session | null {
  const entry = readJournal(repo.commonDir).entries.find(
    (known) => !known.open && known.branch === branch && (plan === null || known.plan === pathOf(plan)),
  );
  try {
    return entry ? readSession(repo.root, entry.id) : null;
  } catch (error) {
    problemsOf(error);
    return null;
  }
}

function isOn({ plan: locked }: Session, plan: GivenPlan | null): boolean {
  if (plan === null || typeof plan === 'string') return plan === null || plan === locked.path;
  return plan.path === locked.path && sha256(plan.text) === locked.sha256;
}

async function isStillAccepted(repo: Repo, session: Session, tree: WorkTree, isBuiltOn: boolean): Promise<boolean> {
  if (session.exit?.reason !== 'complete') return false;
  const breaches = await checkLocks(repo, session, { place: 'work tree' });
  if (breaches.some(({ file }) => file === session.plan.path)) return false;
  if (!isBuiltOn) return tree.head === session.head && tree.modified.length === 0;
  return (await gitOrNull(repo, ['merge-base', '--is-ancestor', session.head, 'HEAD'])) !== null;
}

export interface Circumstances {
  afresh: boolean;
  /** Whether another plan follows this one on the same branch. */
  isBuiltOn: boolean;
}

/** The same command, typed again after an interruption, goes on where it was and pays for nothing twice. */
export async function courseFor(repo: Repo, plan: GivenPlan | null, circumstances: Circumstances): Promise<Course> {
  const [open, tree] = [readOpenSession(repo.root), await readWorkTree(repo)];
  if (open && isOn(open, plan)) return { kind: mayResume(open, tree.head) ? 'go-on' : 'leave', session: open };
  const last = lastSession(repo, tree, plan);
  const mayStand = last && isOn(last, plan) && !circumstances.afresh;
  if (mayStand && (await isStillAccepted(repo, last, tree, circumstances.isBuiltOn)))
    return { kind: 'leave', session: last };
  if (plan !== null) return { kind: 'open', plan, last };
  if (last?.exit?.reason === 'rejected') return { kind: 'open', plan: last.plan.path, from: last.id, last };
  throw new Refusal({
    code: 'no-session',
    message: 'No session is open here, and no review has left findings on this branch.',
    fix: `Name a plan: ${cliCommand(repo.root)} run <plan>`,
  });
}
