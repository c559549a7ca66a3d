import type { Review } from '../../../schemas/review.ts';
import type { ScenarioRow, Session } from '../../../schemas/session.ts';
import { idsOf, unique } from '../lists.ts';
import { canonicalId, idsIn, shortOfMet, topLevel, withoutPass } from '../plan/criteria.ts';
import { listed } from '../text/wording.ts';
import { closes, fixableBlockers, isBlocker } from './ledger.ts';
import { isUnresolved } from './locus.ts';

/** A path as the repository knows it, however the reviewer dressed it up. */
function plainPath(path: string, root: string): string {
  const bare = path
    .trim()
    .replaceAll('\\', '/')
    .replace(/^`|`$/g, '')
    .replace(/(?::\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?)$/, '');
  const segments: string[] = [];
  for (const segment of (bare.startsWith(`${root}/`) ? bare.slice(root.length + 1) : bare).split('/')) {
    if (segment === '..' && segments.length > 0 && segments.at(-1) !== '..') segments.pop();
    else if (segment !== '.') segments.push(segment);
  }
  return segments.join('/');
}

/** Spells ids and paths as the session does, and drops rulings on things that it does not have. */
export function tidyAnswer(review: Review, session: Session, root: string): Review {
  const criteria = new Set(idsOf(session.plan.criteria));
  const unresolved = new Set(idsOf(session.findings.filter(isUnresolved)));
  const respelt = <Item extends { id: string }>(items: Item[], known: Set<string>): Item[] =>
    items.map((item) => ({ ...item, id: canonicalId(item.id) })).filter(({ id }) => known.has(id));
  return {
    ...review,
    criteria: respelt(review.criteria, criteria),
    prior: respelt(review.prior, unresolved),
    findings: review.findings.map((finding) => ({
      ...finding,
      criterion:
        [canonicalId(finding.criterion ?? ''), ...idsIn(finding.criterion ?? '')].find((id) => criteria.has(id)) ??
        null,
      fix_paths: finding.fix_paths.map((path) => plainPath(path, root)).filter(Boolean),
    })),
  };
}

function ruledTwice(items: { id: string; status: string }[]): string[] {
  const first = new Map(items.toReversed().map(({ id, status }) => [id, status]));
  return unique(idsOf(items.filter(({ id, status }) => first.get(id) !== status)));
}

function leavesWork(review: Review, session: Session, scenarios: ScenarioRow[]): boolean {
  const criteria = Object.fromEntries(review.criteria.map(({ id, ...verdict }) => [id, verdict]));
  const closed = idsOf(review.prior.filter(({ status }) => closes(status)));
  return (
    shortOfMet({ ...session, criteria }).length > 0 ||
    withoutPass({ ...session, scenarios }).length > 0 ||
    review.findings.some(({ severity }) => severity !== 'minor') ||
    session.findings.some((finding) => isBlocker(finding) && !closed.includes(finding.id))
  );
}

/** Why a well-formed answer still cannot be used, in words that can go back to the reviewer. */
export function flawsOf(review: Review, session: Session, scenarios: ScenarioRow[]): string[] {
  const omitted = (expected: { id: string }[], given: { id: string }[]): string[] =>
    idsOf(expected).filter((id) => !given.some((item) => item.id === id));
  const waived = idsOf(session.waivers);
  const criteria = omitted(topLevel(session.plan.criteria), review.criteria).filter((id) => !waived.includes(id));
  // A finding that the tool opened follows its criterion or scenario, and so needs no ruling.
  const raised = fixableBlockers(session.findings).filter(({ origin }) => origin === 'reviewer');
  const blockers = omitted(raised, review.prior);
  const conflicting = ruledTwice([...review.criteria, ...review.prior]);
  const readings = session.inherited_delta ? review.readings : undefined;
  const failsReading = Object.values(readings ?? {}).some(({ pass }) => !pass);
  return [
    criteria.length > 0 && `"criteria" omits ${listed(criteria)}.`,
    blockers.length > 0 && `"prior" omits ${listed(blockers)}.`,
    conflicting.length > 0 && `It rules two ways on ${listed(conflicting)}.`,
    readings === null && 'It gives one verdict, but "readings" must answer the two questions separately.',
    failsReading &&
      !leavesWork(review, session, scenarios) &&
      'A reading fails, but no blocker or unmet criterion says what to fix.',
  ].filter((flaw) => flaw !== false);
}
