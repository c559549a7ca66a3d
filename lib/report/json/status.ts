import type { Finding, RoundRecord, Session } from '../../../schemas/session.ts';
import { recoveryOf } from '../../loop/endings/recovery.ts';
import { reviewerUsage } from '../../loop/rounds/history.ts';
import { sessionDir } from '../../store/layout.ts';
import type { SessionStatus } from './status-shape.ts';

function findingOf(finding: Finding): SessionStatus['findings'][number] {
  const { id, title, detail, severity, locus, status, criterion, fix_paths, opened, closed } = finding;
  const amendment = finding.amendment || null;
  return { id, title, detail, severity, locus, status, criterion, fix_paths, amendment, opened, closed };
}

function roundOf(record: RoundRecord): SessionStatus['rounds'][number] {
  const { round, outcome, budget, reviewed, head, usage, reviewers } = record;
  return { round, outcome, budget, reviewed, head, usage, reviewers };
}

/** The public view of a session. It is picked field by field, so that the stored state stays free to change. */
export function statusOf(session: Session, cli: string): SessionStatus {
  const { id, exit, plan, criteria } = session;
  return {
    id,
    dir: sessionDir(id),
    mode: session.mode,
    status: session.status,
    phase: session.phase,
    round: session.round,
    exit_reason: exit?.reason ?? null,
    exit_trigger: exit?.trigger ?? null,
    commands: exit ? recoveryOf(session, exit, cli).commands : [],
    plan: plan.path,
    branch: session.branch,
    target: session.target,
    base: session.base,
    scope: session.scope,
    reviewer: session.reviewer.name,
    reviewer_calls: session.reviewer_calls,
    usage: reviewerUsage(session),
    budgets: session.budgets,
    waiting: session.waiting,
    locks: session.locks.map(({ path, sha256 }) => ({ path, sha256 })),
    inherited_delta: session.inherited_delta,
    're-acceptance': session['re-acceptance'],
    criteria: plan.criteria.map(({ id, text, parent }) => ({ id, text, parent, status: criteria[id]?.status ?? null })),
    rounds: session.rounds.map(roundOf),
    findings: session.findings.map(findingOf),
    waivers: session.waivers.map(({ id, reason }) => ({ id, reason })),
  };
}
