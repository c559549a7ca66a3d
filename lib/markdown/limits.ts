import { Refusal } from '../loop/problem.ts';

export const MAX_BYTES = 512 * 1024;
const MAX_NESTING = 100;
/** Pairing inline marks costs the square of their number in a block. This is one block of 3,000, or many smaller. */
const MAX_PAIRING_WORK = 3000 ** 2;
/** A list, a quote, an underlined heading or an unindented wrapped line costs a pass over all the lines before it. */
const MAX_REWINDING_WORK = 20_000_000;
/** More of these do not fit in a heap of 256 MB. */
const MAX_BLOCKS = 15_000;

const UNDERLINE = /^ {0,3}(?:=+|-+)\s*$/;
const CONTAINER_MARKS = /^(?:[ \t]*(?:>|(?:[-+*]|\d{1,9}[.)])(?=[ \t]|$))){0,101}/;
const INLINE_MARKS = /[*[\]<]|`+|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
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

/** Each line that is not in a code fence, with its number. */
function* unfencedLines(text: string): Generator<[line: string, number: number]> {
  let fence: string | undefined;
  for (const [at, line] of text.split('\n').entries()) {
    const mark = FENCE.exec(line)?.[1];
    if (!fence && !mark) yield [line, at + 1];
    else if (!fence) fence = mark;
    else if (mark?.startsWith(fence)) fence = undefined;
  }
}

/** Refuses text that remark would take too long over. This only measures; it reads nothing from the text. */
export function checkLimits(text: string, file: string): void {
  const refuse = (code: string, line: number, message: string): never => {
    throw new Refusal({ code, file, line, message, fix: 'Put that text in a code fence, or move it to another file.' });
  };
  const count = { marksInBlock: 0, pairing: 0, blocks: 0, rewinding: 0 };
  let within: 'list' | 'quote' | null = null;
  for (const [line, number] of unfencedLines(text)) {
    const containers = CONTAINER_MARKS.exec(line)?.[0] ?? '';
    if (nestingOf(line, containers) > MAX_NESTING) {
      refuse('too-deep', number, `Lists and quotes nest deeper than the limit of ${MAX_NESTING} levels.`);
    }

    const isBlank = /^[\s>]*$/.test(line);
    const opensBlock = /[^\s>]/.test(containers) || /^[\s>]*[#|]/.test(line);
    if (opensBlock && ++count.blocks > MAX_BLOCKS) {
      refuse(
        'too-intricate',
        number,
        `There are more list items, headings and table rows than the limit of ${MAX_BLOCKS}.`,
      );
    }

    if (opensBlock || isBlank) count.marksInBlock = 0;
    const marks = line.slice(containers.length).match(INLINE_MARKS)?.length ?? 0;
    count.pairing += (count.marksInBlock + marks) ** 2 - count.marksInBlock ** 2;
    count.marksInBlock += marks;
    if (count.pairing > MAX_PAIRING_WORK) {
      refuse(
        'too-intricate',
        number,
        'There are more *, _, [, < and ` marks than the limit of about 3,000 to a paragraph.',
      );
    }

    const opens = containers === '' ? null : containers.includes('>') ? 'quote' : 'list';
    const isLazy = within !== null && opens === null && /^[^\s#]/.test(line);
    if (isLazy || (opens !== null && opens !== within) || UNDERLINE.test(line)) count.rewinding += number;
    if (!isLazy) within = opens ?? (/^\s+\S/.test(line) ? within : null);
    if (count.rewinding > MAX_REWINDING_WORK) {
      refuse(
        'too-intricate',
        number,
        'There are more separate lists, quotes and underlined headings than the limit of about 4,000.',
      );
    }
  }
}
