import { Refusal } from '../loop/problem.ts';

export const MAX_BYTES = 512 * 1024;
const MAX_NESTING = 100;
/** Pairing inline marks costs the square of their number in a block. This is one block of 3,000, or many smaller. */
const MAX_PAIRING_WORK = 3000 ** 2;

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

/** Refuses text that remark would take too long over. This only measures; it reads nothing from the text. */
export function checkLimits(text: string, file: string): void {
  const refuse = (code: string, line: number, message: string): never => {
    throw new Refusal({ code, file, line, message, fix: 'Put that text in a code fence, or move it to another file.' });
  };
  let fence: string | undefined;
  let marksInBlock = 0;
  let work = 0;
  for (const [at, line] of text.split('\n').entries()) {
    const mark = FENCE.exec(line)?.[1];
    if (fence || mark) {
      if (!fence) fence = mark;
      else if (mark?.startsWith(fence)) fence = undefined;
      continue;
    }
    const containers = CONTAINER_MARKS.exec(line)?.[0] ?? '';
    if (nestingOf(line, containers) > MAX_NESTING) {
      refuse('too-deep', at + 1, `Lists and quotes nest deeper than the limit of ${MAX_NESTING} levels.`);
    }
    if (/[^\s>]/.test(containers) || /^[\s>]*(?:$|[#|])/.test(line)) marksInBlock = 0;
    const marks = line.slice(containers.length).match(INLINE_MARKS)?.length ?? 0;
    work += (marksInBlock + marks) ** 2 - marksInBlock ** 2;
    marksInBlock += marks;
    if (work > MAX_PAIRING_WORK) {
      refuse(
        'too-intricate',
        at + 1,
        'There are more *, _, [, < and ` marks than the limit of about 3,000 to a paragraph.',
      );
    }
  }
}
