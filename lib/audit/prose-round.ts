import type { RaisedFinding, Review } from '../../schemas/review.ts';
import type { Finding, Session } from '../../schemas/session.ts';
import { isBlocker } from '../loop/findings/ledger.ts';
import type { Claim, Summary } from '../loop/paperwork/forms.ts';
import { areRelated, WHOLE_PLAN } from '../loop/plan/criteria.ts';
import { repeatsOf } from './likeness.ts';
import { criteriaIn } from './prose/findings.ts';
import type { ProseReview } from './prose/review.ts';
import { pleasIn, reachOf, remarksIn, shareObstacle } from './reach.ts';
import { type Replayed, replayRound } from './replay.ts';

/**
 * The ratings that the rules should weigh. Humanize's reviewer lists all owed work as findings, so a criterion
 * that it rates short is spoken for by them, unless its turn has not come: that is work which the loop can still do.
 */
function criteriaOf({ ratings, findings, verdict }: ProseReview): Review['criteria'] {
  const mentioned = findings.flatMap(({ title, detail }) => criteriaIn(`${title} ${detail}`));
  const counts = ({ id, status, notBegun }: ProseReview['ratings'][number]): boolean =>
    status === 'met' ||
    (verdict !== 'complete' &&
      (findings.some(({ criterion }) => criterion === id) ||
        (notBegun && !mentioned.some((other) => areRelated(id, other)))));
  return [
    ...ratings.filter(counts).map(({ id, status, evidence }) => ({ id, status, evidence })),
    { id: WHOLE_PLAN, status: verdict === 'complete' ? 'met' : 'unmet', evidence: '' },
  ];
}

/** Puts a prose review as the answer that a live reviewer would have given, and ends the round on it. */
export function replayProse(before: Session, round: number, prose: ProseReview, summary: Summary | null): Replayed {
  const standing = before.findings.filter(isBlocker);
  const stalled = prose.progress === 'stalled';
  const repeats = repeatsOf(standing, prose.findings, { stalled, sentences: prose.sentences, shareObstacle });
  const witnesses = { review: prose, remarks: remarksIn(prose), pleas: summary ? pleasIn(summary) : [] };

  const reworded = new Map<string, Finding>();
  const claims: Claim[] = [];
  const [again, fresh]: [RaisedFinding[], RaisedFinding[]] = [[], []];
  for (const finding of prose.findings) {
    const known = repeats.get(finding);
    const { locus, admission } = reachOf(finding, { ...witnesses, before: known?.locus });
    (known ? again : fresh).push({ ...finding, locus });
    if (!known) continue;
    // In its new words the ledger knows it again, and each summary has to make its own admission.
    reworded.set(known.id, { ...known, ...finding, status: 'open', pinned: null });
    if (admission) claims.push({ id: known.id, kind: 'cannot-fix', note: admission, line: 1 });
  }

  const left = stalled || prose.progress === 'regressed' ? 'not-fixed' : 'partly-fixed';
  const review: Review = {
    summary: '',
    criteria: criteriaOf(prose),
    // Each review lists all that is owed, so what it leaves out is no longer owed.
    prior: standing.map(({ id }) => ({ id, status: reworded.has(id) ? left : 'fixed', locus: null, note: '' })),
    findings: [...again, ...fresh],
    readings: null,
    could_not_review: null,
  };
  const findings = before.findings.map((finding) => reworded.get(finding.id) ?? finding);
  const replayed = replayRound(
    { ...before, findings },
    round,
    review,
    summary && { ...summary, claims, paragraphs: [] },
  );
  return { ...replayed, round: { ...replayed.round, verdict: prose.verdict } };
}
