import { styleText } from 'node:util';
import type { State } from '../badges.ts';
import type { Tone } from '../content/shape.ts';

export type Style = State | Tone | 'strong' | 'faint';
export type Paint = (text: string, style: Style) => string;

const FORMATS: Partial<Record<Style, Parameters<typeof styleText>[0]>> = {
  strong: 'bold',
  faint: 'dim',
  good: ['bold', 'green'],
  warn: ['bold', 'yellow'],
  bad: ['bold', 'red'],
  productive: 'green',
  met: 'green',
  incremental: 'cyan',
  partial: 'cyan',
  stalled: 'yellow',
  open: 'yellow',
  unmet: 'yellow',
  impasse: 'red',
  parked: 'red',
  waived: 'magenta',
};

export const unpainted: Paint = (text) => text;

export const painted: Paint = (text, style) => {
  const format = FORMATS[style];
  return format ? styleText(format, text, { validateStream: false }) : text;
};
