import type { Locus } from '../../schemas/review.ts';
import type { Finding } from '../../schemas/session.ts';
import { admissionsIn, isAbout, restartLocusIn, sentencesOf } from '../loop/findings/admission.ts';
import type { Described } from '../loop/findings/similarity.ts';
import type { Summary } from '../loop/paperwork/forms.ts';
import { idsIn } from '../loop/plan/criteria.ts';
import { anyOf, phrasing, plain } from '../loop/text/phrases.ts';
import { BEYOND_THE_LOOP, NO_POINT, OBSTACLES, type Obstacle, OWED, WITHIN_REACH } from './obstacles.ts';
import type { ProseReview } from './prose/review.ts';

/** Each is held against each finding, so there is a limit to how many are heard. */
const MAX_PASSAGES = 50;
const KINDS = Object.keys(OBSTACLES) as Obstacle[];
const LOCI: Record<Obstacle, Locus> = {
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
const ALL_THAT_IS_LEFT = phrasing(
  `${anyOf('only, sole, all, every, both')} (?:of )?(?:the )?(?:remaining|open|outstanding)|(?:all that|what) (?:remains|is left)|the remaining (?:work|gaps|blockers?|items)`,
  '唯一|只剩|剩余的?(?:全部|所有)',
);

function asserts(sentence: string, cue: RegExp): boolean {
  const at = sentence.search(cue);
  if (at < 0 || HOUSEKEEPING.test(sentence)) return false;
  return !HEDGE_BEFORE.test(sentence.slice(0, at)) && !FIX_AS_ALTERNATIVE.test(sentence.slice(at));
}

function obstaclesIn(sentences: string[]): Obstacle[] {
  return KINDS.filter((kind) => sentences.some((sentence) => asserts(sentence, OBSTACLES[kind].cue)));
}

function sentencesOfFinding({ title, detail }: Described): string[] {
  return [title, ...detail.split('\n')].flatMap((line) => sentencesOf(plain(line)));
}

function topicsIn(text: string): Obstacle[] {
  return KINDS.filter((kind) => OBSTACLES[kind].topic.test(text) || OBSTACLES[kind].cue.test(text));
}

function topicsOf({ title, detail }: Described): Obstacle[] {
  return topicsIn(plain(`${title} ${detail}`));
}

/** "AC-6 has never been built" and "The SDK is missing" are one blocker, given as a gap and again as its cause. */
export function isCauseOf(gap: Described, cause: Described): boolean {
  const isSameCriterion = gap.criterion === null || cause.criterion === null || gap.criterion === cause.criterion;
  const kinds = obstaclesIn([plain(cause.title)]);
  return isSameCriterion && OWED.test(plain(gap.title)) && kinds.length > 0;
}

export function shareObstacle(earlier: Finding, later: Described): boolean {
  if (earlier.status !== 'parked') return false;
  const topics = topicsOf(earlier);
  return topicsOf(later).some((kind) => LOCI[kind] === earlier.locus && topics.includes(kind));
}

/** The implementer's word that something is out of reach. */
export interface Plea {
  text: string;
  obstacles: Obstacle[];
}

const SPEAKS_OF_WORK = phrasing(
  anyOf(
    'I, we, AC-?\\d+, task ?\\d+, blocked, blockers?, remain(?:s|ing), still, loop, session, criterion, finding, this (?:host|machine|environment)',
  ),
  '我|阻塞|只剩|循环|当前环境',
);

function pleasInParagraph(paragraph: string, isWorkDone: boolean): Plea[] {
  const admissions = admissionsIn(paragraph);
  const sentences = sentencesOf(plain(paragraph)).filter((sentence) => !/\bnext round\b|下一?轮/i.test(sentence));
  const text = sentences.join(' ');
  // "A claim awaits approval" may describe what was built.
  const isPlea = admissions.length > 0 || (!isWorkDone && SPEAKS_OF_WORK.test(text));
  const obstacles = obstaclesIn(sentences).filter((kind) => isPlea || kind === 'equipment');
  if (obstacles.length > 0) return [{ text, obstacles }];
  return admissions.length > 0 ? [{ text, obstacles: topicsIn(text).filter((kind) => kind !== 'scope') }] : [];
}

/** Only a plea that names its obstacle counts: implementers blame their tooling for plain bugs. */
export function pleasIn({ paragraphs, sections, blocked }: Summary): Plea[] {
  const done = new Set(sections.find(({ name }) => name === 'Work Done')?.text.split('\n'));
  const inProse = paragraphs.flatMap((text) => pleasInParagraph(text, done.has(text.split('\n')[0] ?? '')));
  const isLock = blocked && restartLocusIn(`${blocked.invariant} ${blocked.resolution}`, []) === 'requires-plan-amend';
  const declared: Plea[] = blocked
    ? [{ text: blocked.findings, obstacles: isLock ? ['plan'] : ['consent', 'equipment'] }]
    : [];
  return [...declared, ...inProse].filter(({ obstacles }) => obstacles.length > 0).slice(0, MAX_PASSAGES);
}

export interface Reach {
  /** The locus that the review proposes. */
  locus: Locus;
  /** The summary's admission, where the review neither bears it out nor answers it. */
  admission: string | null;
}

const FIXABLE: Reach = { locus: 'in-round-fixable', admission: null };

/** The sentences of a review that bear on reach and stand outside every finding. */
export function remarksIn({ sentences, findings }: ProseReview): string[] {
  const own = new Set(findings.flatMap(sentencesOfFinding));
  const bearsOnReach = (sentence: string): boolean =>
    BEYOND_THE_LOOP.test(sentence) || WITHIN_REACH.test(sentence) || obstaclesIn([sentence]).length > 0;
  return sentences
    .flatMap((sentence) => sentence.split(/[,;，；] ?(?:but |while )?(?=AC-\d+ (?!and|or))/))
    .filter(bearsOnReach)
    .slice(0, MAX_PASSAGES)
    .filter((sentence) => ![...own].some((part) => part.length > 20 && sentence.includes(part)));
}

export interface Witnesses {
  review: ProseReview;
  remarks: string[];
  pleas: Plea[];
  /** The locus of the finding that this one repeats. */
  before: Locus | undefined;
}

/** A bug report may mention a missing GPU or an approval in passing. What waits on one is proof that is still owed. */
function couldWaitOn({ title }: Described, kind: Obstacle): boolean {
  return kind === 'scope' || kind === 'plan' || OWED.test(plain(title)) || asserts(plain(title), OBSTACLES[kind].cue);
}

/** A long finding touches on many things, so only its opening shows what it is about. */
function opensWith({ title, detail }: Described, kind: Obstacle): boolean {
  const opening = plain(`${title} ${sentencesOf(detail)[0] ?? ''}`);
  const pointsAtCode = /\.(?!md|txt|json|log)[a-z]{1,5}:\d/.test(opening);
  return kind !== 'scope' && !pointsAtCode && OBSTACLES[kind].topic.test(opening);
}

function isOutright(sentence: string): boolean {
  return asserts(sentence, BEYOND_THE_LOOP);
}

/**
 * Prose has no locus field, so it is weighed. The reviewer's word that the work can be done ends the matter, and so
 * does its word, in the finding, that the loop cannot do it. An obstacle that it only names needs a second witness:
 * the summary, the last round, or the review's own conclusion.
 */
export function reachOf(finding: Described, { review, remarks, pleas, before }: Witnesses): Reach {
  const concerns = (text: string): boolean => isAbout(text, { ...finding, id: '' });
  const coversAll = (remark: string): boolean =>
    idsIn(remark).length === 0 && (review.findings.length === 1 || ALL_THAT_IS_LEFT.test(remark));
  const own = sentencesOfFinding(finding);
  const nearby = remarks.filter((remark) => concerns(remark) || coversAll(remark));
  if ([...own, ...nearby].some((sentence) => WITHIN_REACH.test(sentence))) return FIXABLE;

  const [named, remarked, topics] = [obstaclesIn(own), obstaclesIn(nearby), topicsOf(finding)];
  if (own.some(isOutright)) {
    const kind = named[0] ?? KINDS.find((one) => LOCI[one] === before) ?? remarked[0] ?? 'consent';
    return { locus: LOCI[kind], admission: null };
  }
  const isBorneOut = (kind: Obstacle): boolean =>
    before === LOCI[kind] || pleas.some(({ obstacles }) => obstacles.includes(kind));
  // A reviewer that stops a plain stall calls for a human too, so a conclusion cannot second itself.
  const concludes =
    review.verdict === 'stop' || nearby.some(isOutright) || own.some((sentence) => NO_POINT.test(sentence));
  const seconded = [
    ...named.filter((kind) => concludes || isBorneOut(kind)),
    ...remarked.filter((kind) => isBorneOut(kind) && (kind === 'scope' || topics.includes(kind))),
  ].find((kind) => couldWaitOn(finding, kind));
  if (seconded) return { locus: LOCI[seconded], admission: null };

  const fits = (kind: Obstacle): boolean => opensWith(finding, kind) && couldWaitOn(finding, kind);
  const plea = pleas.find(({ text, obstacles }) => obstacles.some(fits) && concerns(text));
  return { ...FIXABLE, admission: plea?.text ?? null };
}
