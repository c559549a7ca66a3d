import { sentencesOf } from '../../loop/findings/admission.ts';
import { idsIn } from '../../loop/plan/criteria.ts';
import { BOLD_HEADING } from '../../markdown/blocks.ts';
import { isField, labelIn } from './labels.ts';
import type { Piece } from './pieces.ts';
import { isMarked, titleOf } from './titles.ts';
import { complains, givesOrder, isPraise, reportsNothing, saysStillOpen } from './tone.ts';
import { isBoilerplate } from './verdict.ts';

/** One thing that a section lists, with all that is said under it. */
export interface Entry {
  shape: 'heading' | 'numbered' | 'bold' | 'bullet' | 'row' | 'prose';
  head: Piece;
  body: Piece[];
  /** Whether the section opened by saying that it has nothing. */
  afterNone: boolean;
}

const ANNOUNCES_FINDINGS =
  /\b(?:gaps|issues|findings|problems|blockers|defects|faults|bugs|things|reasons|points)\b|问题[^，。]{0,6}[:：]$/i;

/** Whether the list that follows this piece belongs to a finding, as its evidence or its repair steps. */
function introducesParts({ kind, text }: Piece): boolean {
  if (kind !== 'paragraph' && kind !== 'heading') return false;
  const last = sentencesOf(text.split('\n').at(-1) ?? '').at(-1) ?? '';
  if (kind === 'heading') return isField(text);
  return /[:：]$/.test(last)
    ? isField(last) || !ANNOUNCES_FINDINGS.test(last)
    : isField(text) && last === text && text.length < 40;
}

function headingHeads(body: Piece[]): Piece[] {
  const headings = body.filter(({ kind, text }) => kind === 'heading' && !isField(text) && !isBoilerplate(text));
  const marked = headings.filter(({ text }) => isMarked(text));
  const level = (marked.length > 0 ? marked : headings).reduce(
    (least, one) => Math.min(least, one.level),
    BOLD_HEADING,
  );
  const heads = headings.filter((heading) => heading.level === level);
  // A bold line between numbered findings is emphasis.
  const first = body.find((piece) => piece === heads[0] || piece.number !== null);
  return level === BOLD_HEADING && first !== heads[0] ? [] : heads;
}

/** Repair steps may stand unindented between two findings, so that two counts run side by side. */
function numberedHeads(top: Piece[]): Piece[] {
  const heads: Piece[] = [];
  let step: number | null = null;
  for (const [at, piece] of top.entries()) {
    if (piece.number === null) continue;
    const [above, last] = [top[at - 1], heads.at(-1)];
    const restarts = piece.number === 1 && last !== undefined;
    const looksLikeStep = givesOrder(piece.text) && !isMarked(piece.text);
    const isIntroduced = above !== undefined && introducesParts(above) && piece.number === 1;
    if (last ? isIntroduced || (restarts && looksLikeStep) : isIntroduced && (looksLikeStep || isField(above.text))) {
      step = 1;
    } else if (step !== null && piece.number === step + 1 && !outranksStep(piece, last, above)) step += 1;
    else {
      heads.push(piece);
      step = null;
    }
  }
  return heads;
}

/** Settles a number that would go on with either count. */
function outranksStep(piece: Piece, last: Piece | undefined, above: Piece | undefined): boolean {
  if (!last || piece.number !== (last.number ?? 0) + 1) return false;
  if (isMarked(last.text)) return isMarked(piece.text);
  if (last.lead && !above?.lead) return piece.lead !== '';
  return !givesOrder(piece.text) && complains(titleOf(piece));
}

function bulletHeads(top: Piece[]): Piece[] {
  let inParts = false;
  let hasFinding = false;
  return top.filter((piece) => {
    if (piece.kind !== 'item') {
      if (piece.kind === 'code') return false;
      inParts = introducesParts(piece) && (hasFinding || isField(piece.text) || complains(piece.text));
      hasFinding ||= complains(piece.text);
      return false;
    }
    if (piece.number !== null || (isField(piece.text) && /[:：]/.test(piece.text))) return false;
    hasFinding = true;
    return !inParts || isMarked(piece.text);
  });
}

function boldHeads(top: Piece[]): Piece[] {
  const opensFinding = ({ kind, lead, text }: Piece): boolean =>
    kind === 'paragraph' && (lead !== '' || isMarked(text)) && !isField(text) && !isBoilerplate(text);
  const first = top.find((piece) => piece.kind === 'item' || opensFinding(piece));
  return first && opensFinding(first) ? top.filter(opensFinding) : [];
}

/** Paragraphs go on with one finding until one turns to another criterion or says that it is a further point. */
function proseHeads(top: Piece[]): Piece[] {
  const heads: Piece[] = [];
  const named = new Set<string>();
  for (const piece of top) {
    if (piece.kind !== 'paragraph' || isField(piece.text) || isBoilerplate(piece.text)) continue;
    const title = titleOf(piece);
    if ((reportsNothing(title) || isPraise(title, '')) && !saysStillOpen(piece.text)) continue;
    const [id] = idsIn(title);
    const isFurther =
      /^(?:second(?:ly)?|third(?:ly)?|separately|in addition|additionally|also|another|其次|另外|此外)(?![a-z])/i.test(
        title,
      ) ||
      (id !== undefined && named.size > 0 && !named.has(id) && complains(title));
    if (heads.length === 0 || isFurther) heads.push(piece);
    for (const one of idsIn(piece.text)) named.add(one);
  }
  return heads;
}

function rowHeads(top: Piece[]): Piece[] {
  const [header, ...rows] = top.filter(({ kind }) => kind === 'row');
  return /\b(?:finding|issue|gap|problem)s?\b|问题/i.test(header?.text ?? '') ? rows : [];
}

const SHAPES: [Entry['shape'], (top: Piece[]) => Piece[]][] = [
  ['heading', headingHeads],
  ['numbered', numberedHeads],
  ['bold', boldHeads],
  ['bullet', bulletHeads],
  ['row', rowHeads],
  ['prose', proseHeads],
];

/** Splits a section by the strongest shape that it uses. Whatever is written in a weaker one is an entry's body. */
export function entriesOf(body: Piece[]): Entry[] {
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
    for (const piece of body) {
      if (heads.has(piece)) entries.push({ shape, head: piece, body: [], afterNone });
      else if (!isBoilerplate(piece.text)) entries.at(-1)?.body.push(piece);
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
