import { printable } from '../../loop/text/printable.ts';
import type { Paint, Style } from './colour.ts';

export interface Screen {
  columns: number;
  rows: number;
  paint: Paint;
}

export type Piece = string | [text: string, style: Style];
export type Line = Piece[];

const WIDE =
  /[\p{Script=Han}\p{Script=Hangul}\p{Emoji_Presentation}\u3000-\u30ff\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6]/u;
const INVISIBLE = /[\p{Mn}\p{Me}\p{Cf}]/u;

function cellsOf(character: string): number {
  // This selector turns the narrow character before it into a wide emoji.
  if (character === '\ufe0f') return 1;
  return INVISIBLE.test(character) ? 0 : 1 + Number(WIDE.test(character));
}

function widthOf(text: string): number {
  return [...text].reduce((width, character) => width + cellsOf(character), 0);
}

function textOf(piece: Piece): string {
  return printable(typeof piece === 'string' ? piece : piece[0]).replace(/[\n\t]/g, ' ');
}

export function lineWidth(line: Line): number {
  return widthOf(line.map(textOf).join(''));
}

function fitting(text: string, room: number): string {
  let [kept, width] = ['', 0];
  for (const character of text) {
    width += cellsOf(character);
    if (width > room) break;
    kept += character;
  }
  return kept;
}

/** One row of the screen, cut short if need be. Colour goes on last, so that it takes no room and is never cut. */
export function drawLine(line: Line, { columns, paint }: Screen): string {
  const isCut = lineWidth(line) > columns;
  let room = columns - Number(isCut);
  const drawn = line.map((piece) => {
    const text = fitting(textOf(piece), room);
    room -= widthOf(textOf(piece));
    return typeof piece === 'string' || text === '' ? text : paint(text, piece[1]);
  });
  return `${drawn.join('').trimEnd()}${isCut ? '…' : ''}`;
}

/** Breaks a sentence between words. */
export function wrapped(sentence: string, columns: number): string[] {
  const lines: string[] = [];
  for (const word of sentence.split(' ')) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && widthOf(longer) <= columns) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

/** The rows that a text takes when the terminal is left to wrap it, as a command must be if it is to be pasted. */
export function rowsTaken(text: string, columns: number): number {
  return text.split('\n').reduce((rows, line) => rows + Math.max(1, Math.ceil(widthOf(line) / columns)), 0);
}
