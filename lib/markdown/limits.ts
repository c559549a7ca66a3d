import { Refusal } from '../loop/problem.ts';

export const MAX_BYTES = 512 * 1024;

interface Cost {
  nesting: number;
  /** Pairing inline marks costs the square of their number in a block. */
  pairing: number;
  /** A list, a quote, an underlined heading or an unindented wrapped line costs a pass over all the lines before it. */
  rewinding: number;
  blocks: number;
  /** Lines and marks, each of which becomes several tokens. */
  pieces: number;
}

/** The first three keep parsing from turning quadratic, and the last two keep it within a heap of 256 MB. */
const LIMITS: { of: keyof Cost; most: number; message: string }[] = [
  { of: 'nesting', most: 100, message: 'Lists and quotes nest deeper than the limit of 100 levels.' },
  {
    of: 'pairing',
    most: 3000 ** 2,
    message: 'There are more *, _, [, < and ` marks than the limit of about 3,000 to a paragraph.',
  },
  {
    of: 'rewinding',
    most: 20_000_000,
    message: 'There are more separate lists, quotes and underlined headings than the limit of about 4,000.',
  },
  {
    of: 'blocks',
    most: 15_000,
    message: 'There are more paragraphs, list items, headings and table cells than the limit of 15,000.',
  },
  { of: 'pieces', most: 60_000, message: 'There are more lines and markdown marks than the limit of 60,000.' },
];

const UNDERLINE = /^ {0,3}(?:=+|-+)\s*$/;
const CONTAINER_MARKS = /^(?:[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)])(?=[ \t]|$))){0,101}/;
const INLINE_MARKS = /[*[\]<]|`+|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
const ALL_MARKS = /[*[\]<`|&\\]/g;
const FENCE = /^ {0,3}(`{3,}(?=[^`]*$)|~{3,})/;

export function tooLarge(file: string, bytes: number): Refusal {
  const message = `The file is ${Math.ceil(bytes / 1024)} KB, and the limit is ${MAX_BYTES / 1024} KB.`;
  return new Refusal({ code: 'too-large', file, message, fix: 'Move logs and data to other files, and link to them.' });
}

function nestingOf(line: string, containers: string): number {
  const marks = containers.match(/>|[-+*]|\d+[.)]/g)?.length ?? 0;
  const indent = line.length - line.trimStart().length;
  return marks === 0 ? 0 : marks + Math.floor(indent / 2);
}

/** Each line that is not in a code fence, with its number. The end of the file closes a fence. */
function* unfencedLines(text: string): Generator<[line: string, number: number]> {
  const lines = text.split('\n');
  let fence: string | undefined;
  for (const [at, line] of lines.entries()) {
    const mark = FENCE.exec(line)?.[1];
    if (!fence && !mark) yield [line, at + 1];
    else if (!fence) fence = mark;
    else if (mark?.startsWith(fence)) fence = undefined;
  }
  yield ['', lines.length];
}

/** What parsing would have cost by each line. This only measures; it reads nothing from the text. */
function* costs(text: string): Generator<[cost: Cost, line: number]> {
  let [marks, marksInBlock, pairing, blocks, rewinding] = [0, 0, 0, 0, 0];
  let wasBlank = true;
  let within: 'list' | 'quote' | null = null;
  for (const [line, number] of unfencedLines(text)) {
    const containers = CONTAINER_MARKS.exec(line)?.[0] ?? '';
    const isBlank = /^[\s>]*$/.test(line);
    const opensBlock = /[^\s>]/.test(containers) || /^[\s>]*[#|]/.test(line);
    if (opensBlock || (wasBlank && !isBlank)) blocks += line.split('|').length;
    wasBlank = isBlank;

    marks += line.match(ALL_MARKS)?.length ?? 0;
    if (opensBlock || isBlank) marksInBlock = 0;
    const toPair = line.slice(containers.length).match(INLINE_MARKS)?.length ?? 0;
    pairing += (marksInBlock + toPair) ** 2 - marksInBlock ** 2;
    marksInBlock += toPair;

    const opens = containers === '' ? null : containers.includes('>') ? 'quote' : 'list';
    const isLazy = within !== null && opens === null && /^[^\s#]/.test(line);
    if (isLazy || (opens !== null && opens !== within) || UNDERLINE.test(line)) rewinding += number;
    if (!isLazy) within = opens ?? (/^\s+\S/.test(line) ? within : null);

    yield [{ nesting: nestingOf(line, containers), pairing, rewinding, blocks, pieces: number + marks }, number];
  }
}

/** Refuses text that remark would take too long over, or too much memory. */
export function checkLimits(text: string, file: string): void {
  for (const [cost, line] of costs(text)) {
    const broken = LIMITS.find(({ of, most }) => cost[of] > most);
    if (!broken) continue;
    const code = broken.of === 'nesting' ? 'too-deep' : 'too-intricate';
    const fix = 'Put that text in a code fence, or move it to another file.';
    throw new Refusal({ code, file, line, message: broken.message, fix });
  }
}
