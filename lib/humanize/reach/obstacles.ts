import type { Locus } from '../../../schemas/review.ts';
import type { Finding } from '../../../schemas/session.ts';
import { type Described, profileOf, terms } from '../../loop/findings/similarity.ts';
import { anyOf, phrasing, plain } from '../../loop/text/phrases.ts';
import { sentencesOf } from '../prose/sentences.ts';
import { OBSTACLES, type Obstacle, OWED } from './vocabulary.ts';

export const KINDS = Object.keys(OBSTACLES) as Obstacle[];
export const LOCI: Record<Obstacle, Locus> = {
  scope: 'requires-scope-change',
  plan: 'requires-plan-amend',
  consent: 'requires-external-decision',
  equipment: 'requires-external-decision',
};

/** Before a cue, these make it a denial, a fallback or a report of what someone else claims. */
const HEDGE_BEFORE = phrasing(
  anyOf(`if, unless, either, otherwise, alternatively, failing that, in case, when, whenever, whether, that (?:is|are), every, each,
    rather than, instead of, no longer, neither, nothing,
    not (?:yet )?(?:shown|proven|demonstrated|established), no (?:evidence|proof),
    (?:summary|claude|implementer) (?:says|said|argues|asserts|blames|claim(?:s|ed)), claim(?:s|ed|ing)? that, calls (?:it|this), treat(?:s|ed|ing), label(?:s|led), do not (?:wait|mark|treat|edit|amend|change|update)`),
  `(?:,|;) or|or (?:else )?${anyOf('get, obtain, ask, request, seek, have, record, amend, update, explicitly, formally')}`,
  `(?:not|no|never|without)(?: an?| the| be)? ?$|or ?$`,
  '如果|若|或者|否则|不再|不需要|无需|声称',
);
const FIX_AS_ALTERNATIVE = phrasing(
  `or (?:else )?${anyOf('implement, fix, add, build, finish, complete, remove, rewrite')}`,
);
/** The reviewer's own sandbox and its bookkeeping say nothing of what the implementer can do. */
const HOUSEKEEPING = phrasing(
  anyOf(`I (?:could not|cannot|was unable|did not), my (?:sandbox|environment|workspace|machine), review(?:er's)? (?:sandbox|environment),
    immutable section, previously, was blocked, has been (?:granted|given|resolved|lifted)`),
  '已经?(?:解除|通过)',
);

export function asserts(sentence: string, cue: RegExp): boolean {
  const at = sentence.search(cue);
  if (at < 0 || HOUSEKEEPING.test(sentence)) return false;
  return !HEDGE_BEFORE.test(sentence.slice(0, at)) && !FIX_AS_ALTERNATIVE.test(sentence.slice(at));
}

export function obstaclesIn(sentences: string[]): Obstacle[] {
  return KINDS.filter((kind) => sentences.some((sentence) => asserts(sentence, OBSTACLES[kind].cue)));
}

export function sentencesOfFinding({ title, detail }: Described): string[] {
  return [title, ...detail.split('\n')].flatMap((line) => sentencesOf(plain(line)));
}

export function topicsIn(text: string): Obstacle[] {
  return KINDS.filter((kind) => OBSTACLES[kind].topic.test(text) || OBSTACLES[kind].cue.test(text));
}

export function topicsOf({ title, detail }: Described): Obstacle[] {
  return topicsIn(plain(`${title} ${detail}`));
}

/** Words that any two findings may share. */
const NO_SUBJECT = terms(
  `missing needs required requires waiting awaits pending blocked blocker open outstanding incomplete unfinished complete done
  met unmet run executed build built tested tests verified unverified verification validated evidence results available unavailable installed
  round second third review finding issue gap work code change new plan must should cannot only because all we you`,
);

function subjectOf(title: string): string[] {
  return [...terms(title)].filter((term) => !NO_SUBJECT.has(term));
}

/** One speaks of what the other's title is about. A criterion is a subject only where the gap names no other. */
function shareSubject(gap: Described, cause: Described): boolean {
  const speaksOf = (one: Described, other: Described): boolean =>
    subjectOf(other.title).some((term) => profileOf(one).body.has(term));
  const isBareCriterion = subjectOf(gap.title).length === 0 && gap.criterion !== null;
  return speaksOf(gap, cause) || speaksOf(cause, gap) || (isBareCriterion && gap.criterion === cause.criterion);
}

/** "The Android app has never been built" and "The Android SDK is missing" are one blocker: a gap, and its cause. */
export function isCauseOf(gap: Described, cause: Described): boolean {
  const isOtherCriterion = gap.criterion !== null && cause.criterion !== null && gap.criterion !== cause.criterion;
  const isObstacle = obstaclesIn([plain(cause.title)]).length > 0;
  return isObstacle && !isOtherCriterion && OWED.test(plain(gap.title)) && shareSubject(gap, cause);
}

export function shareObstacle(earlier: Finding, later: Described): boolean {
  if (earlier.status !== 'parked') return false;
  const topics = topicsOf(earlier);
  return topicsOf(later).some((kind) => LOCI[kind] === earlier.locus && topics.includes(kind));
}
