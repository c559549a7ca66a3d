import type { Session } from '../../../schemas/session.ts';
import { recoveryOf } from '../../loop/endings/recovery.ts';
import { sessionDir } from '../../store/layout.ts';
import type { SessionStatus } from './status-shape.ts';

/** The public view of a session. It is picked field by field, so that the stored state stays free to change. */
export function statusOf(session: Session, cli: string): SessionStatus {
  const {
    id,
    mode,
    status,
    phase,
    round,
    branch,
    base,
    scope,
    exit,
    reviewer_calls,
    budgets,
    waiting,
    inherited_delta,
  } = session;
  return {
    id,
    dir: sessionDir(id),
    mode,
    status,
    phase,
    round,
    exit_reason: exit?.reason ?? null,
    exit_trigger: exit?.trigger ?? null,
    commands: exit ? recoveryOf(session, exit, cli).commands : [],
    ...{
      plan: session.plan.path,
      branch,
      base,
      scope,
      reviewer: session.reviewer.name,
      reviewer_calls,
      budgets,
      waiting,
    },
    locks: session.locks.map(({ path, sha256 }) => ({ path, sha256 })),
    inherited_delta,
    're-acceptance': session['re-acceptance'],
    criteria: session.plan.criteria.map(({ id }) => ({ id, status: session.criteria[id]?.status ?? null })),
    rounds: session.rounds.map(({ round, outcome, budget, reviewed, head, usage }) => ({
      round,
      outcome,
      budget,
      reviewed,
      head,
      usage,
    })),
    findings: session.findings.map(
      ({ id, title, detail, severity, locus, status, criterion, fix_paths, opened, closed }) => ({
        id,
        title,
        detail,
        severity,
        locus,
        status,
        criterion,
        fix_paths,
        opened,
        closed,
      }),
    ),
    waivers: session.waivers.map(({ id, reason }) => ({ id, reason })),
  };
}
