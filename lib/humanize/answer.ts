import type { RaisedFinding, Review } from '../../schemas/review.ts';
import type { Finding } from '../../schemas/session.ts';
import { isBlocker } from '../loop/findings/ledger.ts';
import type { Claim, Summary } from '../loop/paperwork/forms.ts';
import { areRelated } from '../loop/plan/criteria.ts';
import type { ProseReading } from '../store/other-tool.ts';
import { criteriaIn } from './prose/findings.ts';
import type { ProseReview } from './prose/review.ts';
import { shareObstacle } from './reach/obstacles.ts';
import { pleasIn } from './reach/pleas.ts';
import { reachOf, remarksIn } from './reach/weigh.ts';
import { repeatsOf } from './repeats.ts';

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
  return ratings.filter(counts).map(({ id, status, evidence }) => ({ id, status, evidence }));
}

/** Puts a prose review as the answer that a live reviewer would have given. */
export function answerOf(prose: ProseReview, summary: Summary | null, ledger: Finding[]): ProseReading {
  const standing = ledger.filter(isBlocker);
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
  return {
    kind: 'answer',
    review,
    ledger: ledger.map((finding) => reworded.get(finding.id) ?? finding),
    summary: summary && { ...summary, claims, paragraphs: [] },
  };
}
