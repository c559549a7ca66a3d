import { areRelated, idsIn } from '../plan/criteria.ts';

/** What identifies a finding, whoever worded it. */
export interface Described {
  title: string;
  detail: string;
  criterion: string | null;
  fix_paths: string[];
}

const FILLER = new Set(
  `a an and any are as at be been but by can do does for from has have if in into is it its no not of on or so
  still than that the their then there this to was were when which while with yet again remain remains never
  also now`.split(/\s+/),
);
const UNSPACED_FILLER = /仍然|依然|仍旧|还是|[仍的了]/g;

/** Reviewers swap these freely, so each row counts as its first word. */
const SYNONYMS = new Map(
  [
    'miss lack absent omit omitt ignor skip skipp drop dropp without',
    'crash throw panic rais',
    'wrong incorrect inaccurat invalid bad',
    'fail break broken',
    'check validat validation verify verifi',
  ].flatMap((row) => row.split(' ').map((word, _, [first = word]) => [word, first] as const)),
);

const DOTTED = /(?<![\w./\\-])(?:[A-Za-z]:)?[\w./\\-]*\w\.[A-Za-z]\w{0,7}(?![\w(])/g;
/** With no folder in front, only the extension tells `cart.ts` from `cart.total`. */
const EXTENSION =
  /\.(?:[cm]?[jt]sx?|pyi?|rb|erb|go|rs|java|kts?|scala|swift|[ch](?:pp|xx)?|cc|cuh?|cs|mm?|php|lua|dart|exs?|hs|ml|jl|zig|s?v|vhdl?|lean|sh|ps1|sql|mdx?|rst|tex|txt|json[cl]?|ya?ml|toml|ini|cfg|conf|xml|html?|s?css|vue|svelte|[ct]sv|proto|tf|lock|mk|cmake|gradle|ipynb|pdf|png|svg)$/i;
const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]+/gu;
const TOKEN =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}])+/gu;

function isPath(dotted: string): boolean {
  return !dotted.startsWith('//') && (/[/\\]/.test(dotted) || EXTENSION.test(dotted));
}

/** Paths such as `src/a.ts` in prose, without their line numbers. */
export function pathsIn(text: string): string[] {
  return (text.match(DOTTED) ?? []).filter(isPath).map((path) => path.replaceAll('\\', '/'));
}

function stem(word: string): string {
  const root = word.length > 4 ? word.replace(/(?:ing|ed|es|e|(?<!s)s)$/, '') : word.replace(/(?<=\w\w[^s])s$/, '');
  return SYNONYMS.get(root) ?? root;
}

/** The text less what changes from one review to the next: paths, ids and line numbers. */
function withoutLocations(text: string): string {
  return text
    .normalize('NFKC')
    .replace(DOTTED, (dotted) => (isPath(dotted) ? ' ' : dotted))
    .replace(/\b(?:ac|f)-\d[\d.]*|(?::|#L)\d[\d-]*|\blines? \d[\d-]*|第 ?\d+ ?行|n['’]t\b|['’]s\b/gi, ' ')
    .replace(UNSPACED_FILLER, '');
}

function tokens(prose: string): string[] {
  // The A of "Bug A" is a name, and no article.
  const isFiller = (word: string, at: number): boolean => FILLER.has(word.toLowerCase()) && (word !== 'A' || at === 0);
  return (prose.match(TOKEN) ?? []).flatMap((word, at) => (isFiller(word, at) ? [] : stem(word.toLowerCase())));
}

/** The words that carry meaning. Scripts without spaces give overlapping pairs of characters instead. */
export function terms(text: string): Set<string> {
  const prose = withoutLocations(text);
  const pairs = (prose.match(UNSPACED) ?? []).flatMap((run) =>
    Array.from({ length: Math.max(run.length - 1, 1) }, (_, at) => run.slice(at, at + 2)),
  );
  return new Set([...pairs, ...tokens(prose.replace(UNSPACED, ' '))]);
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

/** A finding as it is compared. */
export interface Profile {
  criteria: string[];
  /** Every id that it mentions, its own criterion or not. */
  ids: string[];
  files: string[];
  title: Set<string>;
  body: Set<string>;
  /** The title's words in order, less its measurements. */
  sentence: string[];
  /** What the title singles out: `parseDate`, `--rate`, the 2 of "Bug 2". */
  names: string[];
}

const MEASUREMENT = /(?<![\w.])\d[\d.,]*(?: ?(?:%|[kmg]i?b\b|[mun]?s\b|x\b))|^\W*\d+ /gi;
const NAME =
  /`[^`]+`|(?<![\w-])--\w[\w-]*|\b\w+(?=\()|\b(?=\w*?(?:[a-z][A-Z]|[a-z]_[a-z]|[A-Z]_[A-Z]))\w+|(?<=\p{L} #?)\d+\b/gu;
/** A defect is identified by how its account opens, and a cap keeps each comparison cheap. */
const READ = { title: 400, detail: 4000, anchors: 20 } as const;

// Each finding is compared with many others, and is never changed in place.
const profiles = new WeakMap<Described, Profile>();

export function profileOf(finding: Described): Profile {
  const known = profiles.get(finding);
  if (known) return known;
  const title = finding.title.slice(0, READ.title);
  const whole = `${title}\n${finding.detail.slice(0, READ.detail)}`;
  const claim = withoutLocations(title).replace(MEASUREMENT, ' ');
  const profile = {
    criteria: finding.criterion ? [finding.criterion] : idsIn(title).filter((id) => !id.startsWith('F-')),
    ids: idsIn(whole).slice(0, READ.anchors),
    files: (finding.fix_paths.length > 0 ? finding.fix_paths : pathsIn(whole)).slice(0, READ.anchors),
    title: terms(title),
    body: terms(whole),
    sentence: tokens(claim),
    names: (claim.match(NAME) ?? []).flatMap((name) => [...terms(name)]),
  };
  profiles.set(finding, profile);
  return profile;
}

/** What is left of a sentence once the opening and the ending that it shares with another are gone. */
function differingPart(one: string[], other: string[]): string[] {
  const shortest = Math.min(one.length, other.length);
  let [start, end] = [0, 0];
  while (start < shortest && one[start] === other[start]) start += 1;
  while (start + end < shortest && one.at(-1 - end) === other.at(-1 - end)) end += 1;
  return one.slice(start, one.length - end);
}

/** Whether `one` is about something that `other` never mentions, where `other` has a subject of its own. */
function namesAnother(one: Profile, other: Profile): boolean {
  if (one.names.some((name) => !other.body.has(name))) return true;
  const [own, theirs] = [differingPart(one.sentence, other.sentence), differingPart(other.sentence, one.sentence)];
  const isWord = (part: string[]): boolean => part.length === 1 || /^\p{sc=Han}{2,3}$/u.test(part.join(''));
  return isWord(own) && isWord(theirs) && !other.body.has(own.join(''));
}

/** "Bug 1" and "Bug 2", or one sentence said of two functions: nearly the same words, and two defects. */
export function areSiblings(one: Profile, other: Profile): boolean {
  return namesAnother(one, other) && namesAnother(other, one);
}

/** 1 where two lists have something in common, -1 where they have nothing, and 0 where either is empty. */
export function agreement(ones: string[], others: string[], match: (one: string, other: string) => boolean): number {
  if (ones.length === 0 || others.length === 0) return 0;
  return ones.some((one) => others.some((other) => match(one, other))) ? 1 : -1;
}

/** Whether two titles differ in no more than case, spacing, markup or a full stop. */
export function sameTitle(one: Pick<Described, 'title'>, other: Pick<Described, 'title'>): boolean {
  const bare = (title: string): string =>
    title
      .toLowerCase()
      .replace(/[\s`*]/g, '')
      .replace(/[.。]$/, '');
  return bare(one.title) === bare(other.title);
}

/** The overlap that the text needs, by how many of criterion and file agree: those outlive a rewording. */
const OVERLAP_NEEDED = [0.85, 0.55, 0.52] as const;

/** How strongly two findings read as one defect: 0 when they do not, and more for a closer match. */
export function sameDefect(first: Described, second: Described): number {
  const [one, other] = [profileOf(first), profileOf(second)];
  const [criteria, files] = [
    agreement(one.criteria, other.criteria, areRelated),
    agreement(one.files, other.files, isSamePath),
  ];
  const anchors = criteria + files;
  const isVerbatim = first.title === second.title;
  if (anchors < 0 || (!isVerbatim && areSiblings(one, other))) return 0;
  const titles = isVerbatim ? 1 : overlap(one.title, other.title);
  const bodies = overlap(one.body, other.body);
  // Boilerplate in the details must not join two findings whose titles share nothing.
  const text = titles === 0 ? 0 : Math.max(titles, (titles + bodies) / 2);
  return text >= (OVERLAP_NEEDED[anchors] ?? 1) ? anchors + text + bodies / 10 : 0;
}
