import {
  agreement,
  areSiblings,
  type Described,
  isSamePath,
  overlap,
  profileOf,
  sameDefect,
} from '../loop/findings/similarity.ts';
import { areRelated, idsIn } from '../loop/plan/criteria.ts';
import { anyOf, phrasing, plain, words } from '../loop/text/phrases.ts';

// A live reviewer rules on each finding by its id. One that writes prose has no ids and rewords freely,
// so `sameDefect` is helped out here with what else the review gives away.

const POINTS_NEEDED = 3;

function steps(value: number, ...thresholds: number[]): number {
  return thresholds.filter((threshold) => value >= threshold).length;
}

/** A point for the criterion, one for a file, and about two each for the words of the title and of the whole. */
function points(first: Described, second: Described): number {
  const [one, other] = [profileOf(first), profileOf(second)];
  const [titles, bodies] = [overlap(one.title, other.title), overlap(one.body, other.body)];
  const mentionsSame = agreement(one.ids, other.ids, areRelated) > 0;
  return (
    Math.max(agreement(one.criteria, other.criteria, areRelated), mentionsSame ? 0.5 : -1) +
    Math.max(agreement(one.files, other.files, isSamePath), 0) +
    steps(titles, 0.3, 0.5) +
    steps(bodies, 0.15, 0.3, 0.4, 0.5) / 2 +
    // Breaks ties.
    (titles + bodies) / 10
  );
}

/** Whether a later list of one review gives a finding of an earlier list again. */
export function restates(earlier: Described, later: Described): boolean {
  if (sameDefect(earlier, later) > 0) return true;
  const [one, other] = [profileOf(earlier), profileOf(later)];
  if (areSiblings(one, other)) return false;
  const borrowed = [...other.title].filter((term) => one.body.has(term)).length;
  return (borrowed >= 3 && borrowed / other.title.size >= 0.7) || points(earlier, later) >= POINTS_NEEDED + 1;
}

const PERSISTS = phrasing(
  anyOf(`still, remains?, remaining, again, unchanged, untouched, as before, once more, outstanding, persists?, continues? to, recurring,
    carried (?:over|forward), not (?:fully |yet )?(?:fixed|addressed|resolved), (?:previous|prior|last) (?:round|review), since round`),
  '仍|依然|还在|还是|再次|上一?轮',
);
const ALL_CLOSED = phrasing(
  `(?:all|both|every|the (?:two|three|four|previous|prior|earlier)) ${words(4)}${anyOf('findings?, points?, issues?, gaps?, blockers?, items?, defects?')} ${words(5)}(?:are|is|were|have been) (?:now |all )?${anyOf('fixed, closed, resolved, addressed')}(?![^.]*(?:but|except))`,
  '上一?轮的?[^，。]{0,8}(?:均|都|全部)已经?(?:修复|解决)',
);

/** "AC-3 is still open" all but says that it repeats whatever was said of AC-3. */
function persistence({ title }: Described): number {
  return PERSISTS.test(plain(title)) && idsIn(title).length > 0 ? 2 : 1.5;
}

/** What a review says, outside a finding, of whether the last review's findings are still there. */
export interface Hints<Earlier> {
  stalled: boolean;
  sentences: string[];
  /** Whether the later finding speaks of the obstacle that parked the earlier one. */
  shareObstacle(earlier: Earlier, later: Described): boolean;
}

/** Pairs each finding with the one of the last review that it repeats, the closest pairs first. */
export function repeatsOf<Earlier extends Described, Later extends Described>(
  earlier: Earlier[],
  later: Later[],
  { stalled, sentences, shareObstacle }: Hints<Earlier>,
): Map<Later, Earlier> {
  const allClosed = sentences.some((sentence) => ALL_CLOSED.test(sentence));
  const candidates = later.flatMap((now) => {
    const persists = stalled || PERSISTS.test(plain(`${now.title} ${now.detail.slice(0, 200)}`));
    const leaning = (persists ? persistence(now) : 0) - Number(allClosed && !stalled);
    return earlier.map((past) => {
      const certain = sameDefect(past, now) > 0 ? POINTS_NEEDED + 1 : 0;
      return { now, past, score: certain + points(past, now) + leaning + 2 * Number(shareObstacle(past, now)) };
    });
  });
  const pairs = new Map<Later, Earlier>();
  const taken = new Set<Earlier>();
  for (const { now, past, score } of candidates.sort((one, other) => other.score - one.score)) {
    if (score < POINTS_NEEDED || pairs.has(now) || taken.has(past)) continue;
    pairs.set(now, past);
    taken.add(past);
  }
  return pairs;
}
