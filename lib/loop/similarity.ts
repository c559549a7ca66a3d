import { areRelated, idsIn } from './criteria.ts';

/** What identifies a finding, whoever worded it. */
export interface Described {
  title: string;
  detail: string;
  criterion: string | null;
  fix_paths: string[];
}

const FILLER = new Set(
  `a an and any are as at be been but by can does for from has have if in into is it its no not of on or so
  still than that the their then there this to was were when which while with yet again remains`.split(/\s+/),
);
const PATH = /(?<![\w.:/\\-])(?:[A-Za-z]:)?[\w./\\-]*\w\.[A-Za-z]\w{0,7}(?![\w(])/g;
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]+/gu;

/** Paths such as `src/a.ts` in prose, without their line numbers. */
export function pathsIn(text: string): string[] {
  return (text.match(PATH) ?? [])
    .filter((path) => !/^(e\.g|i\.e)$/i.test(path))
    .map((path) => path.replaceAll('\\', '/'));
}

function stem(word: string): string {
  return word.length > 4 ? word.replace(/(?:ing|ed|es|e|s)$/, '') : word.replace(/(?<=\w{3})s$/, '');
}

/** The words that carry meaning. Scripts without spaces give overlapping pairs of characters instead. */
export function terms(text: string): Set<string> {
  const prose = text
    .normalize('NFKC')
    .replace(PATH, ' ')
    .toLowerCase()
    .replace(/\b(?:ac|f)-\d[\d.]*|:\d[\d-]*|\blines? \d[\d-]*/g, ' ');
  const pairs = (prose.match(UNSPACED) ?? []).flatMap((run) =>
    Array.from({ length: Math.max(run.length - 1, 1) }, (_, at) => run.slice(at, at + 2)),
  );
  const words = prose.replace(UNSPACED, ' ').match(/[\p{L}\p{N}]+/gu) ?? [];
  return new Set([...pairs, ...words.filter((word) => !FILLER.has(word)).map(stem)]);
}

/** Dice's coefficient: 0 for nothing shared, 1 for the same terms. */
export function overlap(one: Set<string>, other: Set<string>): number {
  let shared = 0;
  for (const term of one) if (other.has(term)) shared += 1;
  return shared === 0 ? 0 : (2 * shared) / (one.size + other.size);
}

/** An absolute path and a relative one name the same file when one ends with the other. */
export function isSamePath(one: string, other: string): boolean {
  return one === other || one.endsWith(`/${other}`) || other.endsWith(`/${one}`);
}

type Agreement = 'same' | 'different' | 'unknown';

function agreement(ones: string[], others: string[], match: (one: string, other: string) => boolean): Agreement {
  if (ones.length === 0 || others.length === 0) return 'unknown';
  return ones.some((one) => others.some((other) => match(one, other))) ? 'same' : 'different';
}

function criteriaOf({ criterion, title }: Described): string[] {
  return criterion ? [criterion] : idsIn(title).filter((id) => !id.startsWith('F-'));
}

function filesOf({ fix_paths, title, detail }: Described): string[] {
  return fix_paths.length > 0 ? fix_paths : pathsIn(`${title}\n${detail}`);
}

/** The overlap that the text needs, by how many of criterion and file agree: those outlive a rewording. */
const OVERLAP_NEEDED = [0.85, 0.55, 0.4] as const;

/** How strongly two findings read as one defect: 0 when they do not, and more for a closer match. */
export function sameDefect(one: Described, other: Described): number {
  const anchors = [
    agreement(criteriaOf(one), criteriaOf(other), areRelated),
    agreement(filesOf(one), filesOf(other), isSamePath),
  ];
  const agreed = anchors.filter((anchor) => anchor === 'same').length;
  const disagreed = anchors.filter((anchor) => anchor === 'different').length;
  if (disagreed > agreed) return 0;
  const titles = overlap(terms(one.title), terms(other.title));
  const bodies = overlap(terms(`${one.title} ${one.detail}`), terms(`${other.title} ${other.detail}`));
  // Boilerplate in the details must not join two findings whose titles share nothing.
  const text = Math.max(titles, (titles + bodies) / 2);
  return text >= (OVERLAP_NEEDED[agreed - disagreed] ?? 1) ? agreed + text : 0;
}
