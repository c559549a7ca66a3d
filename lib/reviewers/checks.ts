import type { Plan } from '../../schemas/plan.ts';
import type { RaisedFinding, Readings, Review } from '../../schemas/review.ts';
import type { Finding, ScenarioRow, Session } from '../../schemas/session.ts';
import { isBlocker } from '../loop/findings/ledger.ts';
import { idsOf } from '../loop/lists.ts';
import { areRelated, isCovered, topLevel, withoutPass } from '../loop/plan/criteria.ts';
import { counted, listed } from '../loop/text/wording.ts';

function judgeCriterion(id: string, rows: ScenarioRow[], plan: Plan): Review['criteria'][number] {
  const own = rows.filter(({ covers }) => covers.some((covered) => areRelated(id, covered)));
  const failing = own.filter(({ result }) => result !== 'pass');
  if (failing.length > 0) {
    const status = failing.length < own.length ? 'partial' : 'unmet';
    return { id, status, evidence: `No pass for ${listed(idsOf(failing))}.` };
  }
  return isCovered(
    id,
    own.flatMap(({ covers }) => covers),
    plan.criteria,
  )
    ? { id, status: 'met', evidence: `Passed: ${listed(idsOf(own))}.` }
    : { id, status: 'unmet', evidence: 'No scenario shows this.' };
}

function rule(finding: Finding, rows: ScenarioRow[], criteria: Review['criteria']): Review['prior'][number] {
  const { id, scenario, origin, criterion } = finding;
  if (scenario) {
    const row = rows.find((candidate) => candidate.id === scenario);
    if (!row) return { id, status: 'withdrawn', locus: null, note: 'The scenario is no longer in the plan.' };
    return { id, status: row.result === 'pass' ? 'fixed' : 'not-fixed', locus: null, note: `Result: ${row.result}.` };
  }
  if (origin === 'reviewer') {
    const note =
      'Another reviewer raised this, and no scenario can settle it. Waive it, or resume with a model reviewer.';
    return { id, status: 'not-fixed', locus: 'requires-external-decision', note };
  }
  const verdict = criteria.find((candidate) => areRelated(candidate.id, criterion ?? ''));
  if (!verdict) return { id, status: 'withdrawn', locus: null, note: 'The criterion is no longer in the plan.' };
  return {
    id,
    status: verdict.status === 'met' ? 'fixed' : 'not-fixed',
    locus: 'in-round-fixable',
    note: verdict.evidence,
  };
}

function failureOf({ id, covers, evidence }: ScenarioRow): RaisedFinding {
  return {
    title: `Scenario ${id} fails`,
    detail: evidence,
    severity: 'major',
    locus: 'in-round-fixable',
    criterion: covers[0] ?? null,
    fix_paths: [],
    scenario: id,
  };
}

function readingsOf(wanting: ScenarioRow[], passedBefore: string[]): Readings {
  const reading = (rows: ScenarioRow[], fine: string, broken: string): Readings['inherited'] => ({
    pass: rows.length === 0,
    reason: rows.length === 0 ? fine : `${broken} ${listed(idsOf(rows))}.`,
  });
  return {
    inherited: reading(wanting, 'Every scenario passes.', 'No pass for'),
    regression: reading(
      wanting.filter(({ id }) => passedBefore.includes(id)),
      'No scenario that passed before fails now.',
      'Passed before, and not now:',
    ),
  };
}

/** The review that needs no model: the scenarios are the verdict, and each one that fails is a blocker. */
export function reviewByChecks(session: Session, rows: ScenarioRow[]): Review {
  const criteria = topLevel(session.plan.criteria).map(({ id }) => judgeCriterion(id, rows, session.plan));
  const wanting = withoutPass({ ...session, scenarios: rows });
  const waived = session.findings.filter(({ status }) => status === 'waived').map(({ scenario }) => scenario);
  return {
    summary: `${rows.filter(({ result }) => result === 'pass').length} of ${counted(rows.length, 'scenario')} pass.`,
    criteria,
    prior: session.findings.filter(isBlocker).map((finding) => rule(finding, rows, criteria)),
    findings: wanting.filter(({ id, result }) => result === 'fail' && !waived.includes(id)).map(failureOf),
    readings: session.lineage ? readingsOf(wanting, session.lineage.passed) : null,
    could_not_review: null,
  };
}
