import type { Locus } from '../../../schemas/review.ts';
import type { Described } from '../../loop/findings/similarity.ts';
import { idsIn } from '../../loop/plan/criteria.ts';
import { anyOf, phrasing, plain } from '../../loop/text/phrases.ts';
import type { ProseReview } from '../prose/review.ts';
import { sentencesOf } from '../prose/sentences.ts';
import { isAbout } from './admissions.ts';
import { asserts, KINDS, LOCI, obstaclesIn, sentencesOfFinding, topicsOf } from './obstacles.ts';
import { MAX_PASSAGES, type Plea } from './pleas.ts';
import { BEYOND_THE_LOOP, NO_POINT, OBSTACLES, type Obstacle, OWED, WITHIN_REACH } from './vocabulary.ts';

const ALL_THAT_IS_LEFT = phrasing(
  `${anyOf('only, sole, all, every, both')} (?:of )?(?:the )?(?:remaining|open|outstanding)|(?:all that|what) (?:remains|is left)|the remaining (?:work|gaps|blockers?|items)`,
  '唯一|只剩|剩余的?(?:全部|所有)',
);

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
