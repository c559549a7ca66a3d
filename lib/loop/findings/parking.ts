import type { RaisedFinding } from '../../../schemas/review.ts';
import type { Finding, Session } from '../../../schemas/session.ts';
import { claimed, type Summary } from '../paperwork/forms.ts';
import { areRelated, idsIn, isWithin, shortOfMet, WHOLE_PLAN, withoutPass } from '../plan/criteria.ts';
import { admissionsIn, isAbout, restartLocusIn } from './admission.ts';
import { fixableBlockers, isBlocker, type Ledger, open, parkedBlockers } from './ledger.ts';
import { isUnresolved } from './locus.ts';
import { sameDefect } from './similarity.ts';

/** What the summary says to the effect that this finding cannot be acted on in the loop. */
function admissionOn(finding: Finding, summary: Summary, inProse: string[]): string | undefined {
  const claim = summary.claims.find(({ id, kind }) => id === finding.id && kind !== null);
  if (claim?.kind === 'cannot-fix') return claim.note;
  return admissionsIn(claim?.note ?? '')[0] ?? inProse.find((passage) => isAbout(passage, finding));
}

/** The semantic stall: pins each blocker that came back although the summary says that the loop cannot act on it. */
export function pinAdmitted(findings: Finding[], before: Session, summary: Summary): Finding[] {
  const fixed = claimed(summary, 'fixed');
  const inherited = fixableBlockers(before.findings).filter(({ id }) => !fixed.includes(id));
  if (inherited.length === 0) return findings;
  const inProse = summary.paragraphs.flatMap(admissionsIn);
  const admitted = inherited.flatMap((finding) => {
    const admission = admissionOn(finding, summary, inProse);
    return admission === undefined ? [] : [{ finding, admission }];
  });
  const locked = before.locks.map(({ path }) => path);
  return findings.map((finding) => {
    if (!isBlocker(finding)) return finding;
    const match = admitted.find(
      (earlier) =>
        earlier.finding.id === finding.id ||
        (finding.opened === before.round && !finding.scenario && sameDefect(earlier.finding, finding) > 0),
    );
    if (!match) return finding;
    const lockInvolved = restartLocusIn(match.admission, locked) === 'requires-plan-amend';
    const locus = lockInvolved ? 'requires-plan-amend' : 'requires-external-decision';
    return { ...finding, pinned: { by: 'semantic-stall', locus, said: match.admission } };
  });
}

/** A finding that the tool opened stands for a criterion or a scenario, and closes when that is no longer wanting. */
export function closeSettled(session: Session): Finding[] {
  const short = shortOfMet(session);
  const blocked = withoutPass(session).filter(({ result }) => result === 'blocked');
  const stillWanting = ({ scenario, criterion }: Finding): boolean =>
    scenario ? blocked.some(({ id }) => id === scenario) : short.some((id) => areRelated(id, criterion ?? id));
  return session.findings.map((finding) =>
    finding.origin !== 'reviewer' && isUnresolved(finding) && !stillWanting(finding)
      ? { ...finding, status: 'fixed', closed: session.round }
      : finding,
  );
}

/** Opens a parked blocker for each unmet gate and blocked scenario that has none. */
export function openOutOfReach(session: Session): Ledger {
  const short = shortOfMet(session);
  const blockers = session.findings.filter(isBlocker);
  const external = { severity: 'major', locus: 'requires-external-decision' } as const;
  const gates = session.plan.gates
    .filter(({ criterion }) => session.criteria[criterion]?.status !== 'met')
    .filter(({ criterion }) => short.some((id) => isWithin(criterion, id)))
    .filter(({ criterion }) => !session.waivers.some(({ id }) => isWithin(criterion, id)))
    .filter((gate) => !blockers.some(({ criterion }) => criterion !== null && isWithin(criterion, gate.criterion)))
    .map(
      ({ criterion, reason }): RaisedFinding => ({
        ...external,
        title: `${criterion} waits on an external gate: ${reason}`,
        detail: session.criteria[criterion]?.evidence ?? '',
        criterion,
        fix_paths: [],
      }),
    );
  const scenarios = withoutPass(session)
    .filter((row) => row.result === 'blocked' && !blockers.some(({ scenario }) => scenario === row.id))
    .map(
      (row): RaisedFinding => ({
        ...external,
        title: `Scenario ${row.id} is blocked`,
        detail: row.evidence,
        criterion: row.covers[0] ?? null,
        fix_paths: [],
        scenario: row.id,
      }),
    );
  return open(open(session, gates, 'gate', session.round), scenarios, 'scenario', session.round);
}

/** Criteria short of met that no parked blocker accounts for: work that the loop can still do. */
export function reachableCriteria(session: Session): string[] {
  const parked = parkedBlockers(session.findings);
  const tied = parked.flatMap(({ criterion, title, scenario }) => [
    WHOLE_PLAN,
    ...(criterion ? [criterion] : []),
    ...idsIn(title),
    ...(session.scenarios.find(({ id }) => id === scenario)?.covers ?? []),
  ]);
  return shortOfMet(session).filter((id) => !tied.some((other) => areRelated(id, other)));
}

export function isImpasse(session: Session): boolean {
  return (
    parkedBlockers(session.findings).length > 0 &&
    fixableBlockers(session.findings).length === 0 &&
    reachableCriteria(session).length === 0
  );
}
