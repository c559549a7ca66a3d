import stringWidth from 'string-width';
import { printable } from '../../loop/text/printable.ts';
import type { Paint, Style } from './colour.ts';

export interface Screen {
  columns: number;
  rows: number;
  paint: Paint;
}

export type Part = string | [text: string, style: Style];
export type Line = Part[];

function textOf(part: Part): string {
  return printable(typeof part === 'string' ? part : part[0]).replace(/[\n\t]/g, ' ');
}

export function lineWidth(line: Line): number {
  return stringWidth(line.map(textOf).join(''));
}

function fitting(text: string, room: number): string {
  if (stringWidth(text) <= room) return text;
  let [kept, width] = ['', 0];
  for (const { segment } of new Intl.Segmenter().segment(text)) {
    width += stringWidth(segment);
    if (width > room) break;
    kept += segment;
  }
  return kept;
}

/** One row of the screen, cut short if need be. Colour goes on last, so that it takes no room and is never cut. */
export function drawLine(line: Line, { columns, paint }: Screen): string {
  const isCut = lineWidth(line) > columns;
  let room = columns - Number(isCut);
  const drawn = line.map((part) => {
    const text = fitting(textOf(part), room);
    room -= stringWidth(textOf(part));
    return typeof part === 'string' || text === '' ? text : paint(text, part[1]);
  });
  return `${drawn.join('').trimEnd()}${isCut ? '…' : ''}`;
}

/** Breaks a sentence between words. */
export function wrapped(sentence: string, columns: number): string[] {
  const lines: string[] = [];
  for (const word of sentence.split(' ')) {
    const longer = `${lines.at(-1)} ${word}`;
    if (lines.length > 0 && stringWidth(longer) <= columns) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

/** The rows that a text takes when the terminal is left to wrap it, as a command must be if it is to be pasted. */
export function rowsTaken(text: string, columns: number): number {
  return text.split('\n').reduce((rows, line) => rows + Math.max(1, Math.ceil(stringWidth(line) / columns)), 0);
}
