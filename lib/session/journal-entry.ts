import type { JournalEntry } from '../../schemas/journal.ts';
import type { Receipt } from '../../schemas/receipt.ts';
import type { Session } from '../../schemas/session.ts';
import { loggedHeadMoves } from '../git/reflog.ts';
import { readRefs } from '../git/refs.ts';
import type { Repo } from '../git/repo.ts';
import { markOf } from '../loop/branch/moves.ts';
import { unlessRefused } from '../loop/problem.ts';
import { readEntry } from '../store/journal.ts';
import { withWorkSoFar } from '../store/session-work.ts';

type Memory = Pick<JournalEntry, 'active_since' | 'plan_commits' | 'commits' | 'strays' | 'changes'>;

const BLANK: Memory = { active_since: null, plan_commits: [], commits: [], strays: [], changes: [] };

/** The entry of a session as its state has it. `memory` is what only the journal knows. */
export function entryOf({ root }: Repo, session: Session, memory: Partial<Memory> = {}): JournalEntry {
  const { id, started_at, branch, locks, lock_semantic, reviewer, next_finding } = session;
  const { target, base_rule, base, start_head, head } = session;
  return {
    ...BLANK,
    ...memory,
    ...{ schema: 1, id, started_at, branch, locks, lock_semantic, reviewer, next_finding },
    ...{ target, base_rule, base, start_head, head },
    work_tree: root,
    plan: session.plan.path,
    open: session.status !== 'closed',
    verdict: session.exit?.reason ?? null,
    receipt: null,
    pushed: null,
  };
}

/** From here on, every commit made in this work tree is the session's. */
export async function activeFromNow(repo: Repo): Promise<Pick<Memory, 'active_since'>> {
  return { active_since: markOf(await loggedHeadMoves(repo)) };
}

/** A corrupt entry is written afresh. */
function remembered({ commonDir }: Repo, { id }: Session): Partial<Memory> {
  const entry = unlessRefused(() => readEntry(commonDir, id));
  return entry ? { active_since: undefined, ...entry } : {};
}

/** The entry after a step. A session's work is written down whenever it stops being active. */
export async function entryAfter(
  repo: Repo,
  before: Session,
  after: Session,
  receipt: Receipt | null,
): Promise<JournalEntry> {
  const entry = { ...entryOf(repo, after, remembered(repo, after)), receipt };
  if (after.status === 'active')
    return before.status === 'active' ? entry : { ...entry, ...(await activeFromNow(repo)) };
  const worked = await withWorkSoFar(repo, { ...entry, verdict: before.exit?.reason ?? null }, await readRefs(repo));
  return { ...worked, verdict: entry.verdict, active_since: null };
}
