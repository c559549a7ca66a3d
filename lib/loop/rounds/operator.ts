import type { Finding, Session, Waiver } from '../../../schemas/session.ts';
import { isUnresolved } from '../findings/locus.ts';
import { nameableCriteria } from '../findings/rulings.ts';
import { idsOf } from '../lists.ts';
import { canonicalId, criterionNamed } from '../plan/criteria.ts';
import { Refusal } from '../problem.ts';
import { listed } from '../text/wording.ts';
import { classified } from './round.ts';
import { isScenarioWaived } from './scenarios.ts';
import { end, NO_BOUNCES, openNextRound } from './transitions.ts';

export function pause(session: Session): Session {
  return end(session, { reason: 'paused', trigger: 'operator' });
}

/** A halt's reason stays the session's verdict: it is why the session ended. */
export function cancel(session: Session): Session {
  if (session.exit && session.exit.reason !== 'paused') return { ...session, status: 'closed' };
  return end(session, { reason: 'cancelled', trigger: 'operator' });
}

/** Forgets what was counted against a finding, and that the implementer gave up on it. */
export function afresh(finding: Finding): Finding {
  return isUnresolved(finding)
    ? { ...finding, pinned: null, declared_blocked: undefined, failed_fixes: 0, idle_reviews: 0 }
    : finding;
}

/** Goes on after a halt, always with room for at least one more round. */
export function resume(session: Session, { note, rounds = 0 }: { note?: string; rounds?: number }): Session {
  const { progress, discovery } = session.budgets;
  const resumed = classified({
    ...session,
    status: 'active',
    exit: null,
    findings: session.findings.map(afresh),
    budgets: {
      progress: { used: progress.used, limit: Math.max(progress.limit + rounds, progress.used + 1) },
      discovery: { used: 0, limit: discovery.limit },
    },
    bounces: NO_BOUNCES,
    stalled_rounds: 0,
    calls_unanswered: 0,
    operator_notes: [...session.operator_notes, note ?? 'Resumed the session.'],
  });
  const roundIsOver = session.phase === 'round' && session.rounds.at(-1)?.round === session.round;
  return roundIsOver ? openNextRound(resumed) : resumed;
}

function waivable({ findings, plan, scenarios }: Session): Omit<Waiver, 'reason'>[] {
  return [
    ...findings.filter(isUnresolved),
    ...nameableCriteria(plan).map(({ id, text }) => ({ id, title: text })),
    ...[...plan.scenarios, ...scenarios].map(({ id }) => ({ id, title: `Scenario ${id}` })),
  ];
}

/** Waives exactly the findings, criteria and scenarios named. A finding that stands for a scenario goes with it. */
export function waive(session: Session, names: string[], reason: string): Session {
  const known = waivable(session);
  const granted = names.flatMap((name): Waiver[] => {
    const id = known.some((item) => item.id === name)
      ? name
      : (criterionNamed(name, session.plan.criteria) ?? canonicalId(name));
    if (session.waivers.some((waiver) => waiver.id === id)) return [];
    const target = known.find((item) => item.id === id);
    if (target) return [{ id, title: target.title, reason }];
    throw new Refusal({
      code: 'unknown-id',
      message: `${name} is not an unresolved finding, a criterion or a scenario of this session.`,
      fix: `Name any of: ${listed([...new Set(idsOf(known))], 30)}.`,
    });
  });
  const ids = idsOf(granted);
  const rows = idsOf(session.scenarios.filter((row) => isScenarioWaived(row, granted)));
  const isWaived = (finding: Finding): boolean =>
    isUnresolved(finding) && (ids.includes(finding.id) || [...ids, ...rows].includes(finding.scenario ?? ''));
  return {
    ...session,
    waivers: [...session.waivers, ...granted],
    findings: session.findings.map((finding) =>
      isWaived(finding) ? { ...finding, status: 'waived', closed: session.round, note: reason } : finding,
    ),
    operator_notes: [...session.operator_notes, ...(ids.length > 0 ? [`Waived ${ids.join(', ')}: ${reason}`] : [])],
  };
}
