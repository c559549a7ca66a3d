import { idsIn } from '../../loop/plan/criteria.ts';
import { BOLD_HEADING } from '../../markdown/blocks.ts';
import { complains, givesOrder, isPraise, reportsNothing, saysStillOpen } from './complaints.ts';
import { isField, labelIn } from './labels.ts';
import type { Passage } from './passages.ts';
import { sentencesOf } from './sentences.ts';
import { isMarked, titleOf } from './titles.ts';
import { isBoilerplate } from './verdict.ts';

/** One thing that a section lists, with all that is said under it. */
export interface Entry {
  shape: 'heading' | 'numbered' | 'bold' | 'bullet' | 'row' | 'prose';
  head: Passage;
  body: Passage[];
  /** Whether the section opened by saying that it has nothing. */
  afterNone: boolean;
}

const ANNOUNCES_FINDINGS =
  /\b(?:gaps|issues|findings|problems|blockers|defects|faults|bugs|things|reasons|points)\b|问题[^，。]{0,6}[:：]$/i;

/** Whether the list that follows this passage belongs to a finding, as its evidence or its repair steps. */
function introducesParts({ kind, text }: Passage): boolean {
  if (kind !== 'paragraph' && kind !== 'heading') return false;
  const last = sentencesOf(text.split('\n').at(-1) ?? '').at(-1) ?? '';
  if (kind === 'heading') return isField(text);
  return /[:：]$/.test(last)
    ? isField(last) || !ANNOUNCES_FINDINGS.test(last)
    : isField(text) && last === text && text.length < 40;
}

function headingHeads(body: Passage[]): Passage[] {
  const headings = body.filter(({ kind, text }) => kind === 'heading' && !isField(text) && !isBoilerplate(text));
  const marked = headings.filter(({ text }) => isMarked(text));
  const level = (marked.length > 0 ? marked : headings).reduce(
    (least, one) => Math.min(least, one.level),
    BOLD_HEADING,
  );
  const heads = headings.filter((heading) => heading.level === level);
  // A bold line between numbered findings is emphasis.
  const first = body.find((passage) => passage === heads[0] || passage.number !== null);
  return level === BOLD_HEADING && first !== heads[0] ? [] : heads;
}

/** Repair steps may stand unindented between two findings, so that two counts run side by side. */
function numberedHeads(top: Passage[]): Passage[] {
  const heads: Passage[] = [];
  let step: number | null = null;
  for (const [at, passage] of top.entries()) {
    if (passage.number === null) continue;
    const [above, last] = [top[at - 1], heads.at(-1)];
    const restarts = passage.number === 1 && last !== undefined;
    const looksLikeStep = givesOrder(passage.text) && !isMarked(passage.text);
    const isIntroduced = above !== undefined && introducesParts(above) && passage.number === 1;
    if (last ? isIntroduced || (restarts && looksLikeStep) : isIntroduced && (looksLikeStep || isField(above.text))) {
      step = 1;
    } else if (step !== null && passage.number === step + 1 && !outranksStep(passage, last, above)) step += 1;
    else {
      heads.push(passage);
      step = null;
    }
  }
  return heads;
}

/** Settles a number that would go on with either count. */
function outranksStep(passage: Passage, last: Passage | undefined, above: Passage | undefined): boolean {
  if (!last || passage.number !== (last.number ?? 0) + 1) return false;
  if (isMarked(last.text)) return isMarked(passage.text);
  if (last.lead && !above?.lead) return passage.lead !== '';
  return !givesOrder(passage.text) && complains(titleOf(passage));
}

function bulletHeads(top: Passage[]): Passage[] {
  let inParts = false;
  let hasFinding = false;
  return top.filter((passage) => {
    if (passage.kind !== 'item') {
      if (passage.kind === 'code') return false;
      inParts = introducesParts(passage) && (hasFinding || isField(passage.text) || complains(passage.text));
      hasFinding ||= complains(passage.text);
      return false;
    }
    if (passage.number !== null || (isField(passage.text) && /[:：]/.test(passage.text))) return false;
    hasFinding = true;
    return !inParts || isMarked(passage.text);
  });
}

function boldHeads(top: Passage[]): Passage[] {
  const opensFinding = ({ kind, lead, text }: Passage): boolean =>
    kind === 'paragraph' && (lead !== '' || isMarked(text)) && !isField(text) && !isBoilerplate(text);
  const first = top.find((passage) => passage.kind === 'item' || opensFinding(passage));
  return first && opensFinding(first) ? top.filter(opensFinding) : [];
}

/** Paragraphs go on with one finding until one turns to another criterion or says that it is a further point. */
function proseHeads(top: Passage[]): Passage[] {
  const heads: Passage[] = [];
  const named = new Set<string>();
  for (const passage of top) {
    if (passage.kind !== 'paragraph' || isField(passage.text) || isBoilerplate(passage.text)) continue;
    const title = titleOf(passage);
    if ((reportsNothing(title) || isPraise(title, '')) && !saysStillOpen(passage.text)) continue;
    const [id] = idsIn(title);
    const isFurther =
      /^(?:second(?:ly)?|third(?:ly)?|separately|in addition|additionally|also|another|其次|另外|此外)(?![a-z])/i.test(
        title,
      ) ||
      (id !== undefined && named.size > 0 && !named.has(id) && complains(title));
    if (heads.length === 0 || isFurther) heads.push(passage);
    for (const one of idsIn(passage.text)) named.add(one);
  }
  return heads;
}

function rowHeads(top: Passage[]): Passage[] {
  const [header, ...rows] = top.filter(({ kind }) => kind === 'row');
  return /\b(?:finding|issue|gap|problem)s?\b|问题/i.test(header?.text ?? '') ? rows : [];
}

const SHAPES: [Entry['shape'], (top: Passage[]) => Passage[]][] = [
  ['heading', headingHeads],
  ['numbered', numberedHeads],
  ['bold', boldHeads],
  ['bullet', bulletHeads],
  ['row', rowHeads],
  ['prose', proseHeads],
];

/** Splits a section by the strongest shape that it uses. Whatever is written in a weaker one is an entry's body. */
export function entriesOf(body: Passage[]): Entry[] {
  const [first] = body;
  if (!first) return [];
  const margin = body.reduce((least, { kind, depth }) => Math.min(least, depth - Number(kind === 'item')), first.depth);
  const top = body.filter(({ kind, depth }) => depth - Number(kind === 'item') === margin);
  const opensWithNone = reportsNothing(titleOf(first));
  for (const [shape, headsIn] of SHAPES) {
    const heads = new Set(headsIn(top));
    if (heads.size === 0) continue;
    // A count, as in "Mainline Gaps: 2", is no finding, and yet a list may follow it.
    const afterNone = opensWithNone && (shape === 'prose' || !/^[1-9]/.test(first.text));
    const entries: Entry[] = [];
    for (const passage of body) {
      if (heads.has(passage)) entries.push({ shape, head: passage, body: [], afterNone });
      else if (!isBoilerplate(passage.text)) entries.at(-1)?.body.push(passage);
    }
    return entries.flatMap(ungrouped);
  }
  return [];
}

/** A heading that names a topic, over a list of marked findings, is no finding itself. */
function ungrouped(entry: Entry): Entry[] {
  const { shape, head, body } = entry;
  const isTopic = shape === 'heading' && !isMarked(head.text) && !complains(head.text) && !/^\d/.test(head.text);
  const listsFindings = body.some(({ kind, text }) => kind === 'item' && isMarked(text) && !labelIn(text)?.isLane);
  return isTopic && listsFindings ? entriesOf(body) : [entry];
}
