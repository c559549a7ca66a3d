import type { Finding, RoundRecord, Session } from '../../../schemas/session.ts';
import { stoodAfter } from '../../loop/findings/ledger.ts';
import { isWithin, shortOfMet } from '../../loop/plan/criteria.ts';
import type { Change, CriterionState, FindingState, ReportCriterion, ReportFinding } from './shape.ts';

export function withoutRepeats<State>(life: Change<State>[]): Change<State>[] {
  return life.filter(({ state }, at) => state !== life[at - 1]?.state);
}

/** Blockers that wait on the operator, then those that the loop can fix, then minor findings. */
export function urgency({ severity }: Pick<ReportFinding, 'severity'>, isParked: boolean): number {
  if (severity === 'minor') return 0;
  return (isParked ? 3 : 1) + Number(severity === 'critical');
}

function stateAfter({ parked, rulings }: RoundRecord, id: string, before: FindingState): FindingState {
  if (before === 'parked' || parked.includes(id)) return 'parked';
  if (rulings[id] === 'partly-fixed') return 'partly-fixed';
  return rulings[id] === 'not-fixed' ? 'open' : before;
}

/** A finding's changes of state, pieced together from the rounds' records. */
export function changesOf({ id, status, opened, closed }: Finding, session: Session): Change<FindingState>[] {
  // A round records only the blockers that it parks. A minor or inherited finding may have been parked all along.
  const wasBornParked = status === 'parked' && !session.rounds.some(({ parked }) => parked.includes(id));
  let state: FindingState = wasBornParked ? 'parked' : 'open';
  const life: Change<FindingState>[] = opened === null ? [{ round: null, state }] : [];
  for (const record of session.rounds) {
    if (record.round < (opened ?? 0) || record.round > (closed ?? record.round)) continue;
    state = stateAfter(record, id, state);
    life.push({ round: record.round, state });
  }
  if (status !== 'open' || state !== 'partly-fixed') life.push({ round: closed ?? session.round, state: status });
  return withoutRepeats(life);
}

export function blockersAfter(record: RoundRecord, findings: Finding[]): number {
  return findings.filter((finding) => stoodAfter(finding, record)).length;
}

/** The criteria that count: the top-level ones, and each sub-criterion that a review has ruled on. */
export function criteriaOf(session: Session): ReportCriterion[] {
  const short = shortOfMet(session);
  const isWaived = (id: string): boolean => session.waivers.some((waiver) => isWithin(id, waiver.id));
  const standing = (id: string): CriterionState => {
    const ruled = session.criteria[id]?.status ?? 'unjudged';
    return ruled !== 'met' && isWaived(id) ? 'waived' : ruled;
  };
  return session.plan.criteria
    .filter(({ id }) => id in session.criteria || short.includes(id) || isWaived(id))
    .map(({ id, text }) => ({
      id,
      text,
      status: standing(id),
      evidence: session.criteria[id]?.evidence,
      life: withoutRepeats(session.rounds.map(({ round, criteria }) => ({ round, state: criteria[id] ?? 'unjudged' }))),
    }));
}
