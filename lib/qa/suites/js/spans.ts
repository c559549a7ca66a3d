/**
 * The marks of a JavaScript source are the stretches of it that a test is known not to have executed. So whatever
 * coverage or a source map leaves out counts as executed.
 */
import type { Marks } from '../runner.ts';

/** Offsets in UTF-16 code units, the end excluded. In a list they ascend and do not overlap. */
export type Span = [start: number, end: number];

export interface CoveredFunction {
  functionName: string;
  ranges: { startOffset: number; endOffset: number; count: number }[];
}

export function toMarks(idle: Span[]): Marks {
  return idle.map((span) => span.join('-')).join(',');
}

export function wasReached(marks: Marks): (offset: number) => boolean {
  const idle = marks.split(',').map((span) => span.split('-').map(Number));
  return (offset) => !idle.some(([start = 0, end = 0]) => start <= offset && offset < end);
}

/** What is idle in both. */
export function overlap(some: Span[], others: Span[]): Span[] {
  const both: Span[] = [];
  for (let [at, to] = [0, 0]; ; ) {
    const [one, other] = [some[at], others[to]];
    if (!one || !other) return both;
    const [start, end] = [Math.max(one[0], other[0]), Math.min(one[1], other[1])];
    if (start < end) both.push([start, end]);
    if (one[1] < other[1]) at += 1;
    else to += 1;
  }
}

/** V8 lists each range after those around it, and leaves out a function that did not run inside one that did not. */
export function idleSpans(functions: CoveredFunction[], length: number): Span[] {
  const ran = new Uint8Array(length);
  for (const { functionName, ranges } of functions) {
    // A class's made-up initializer, `<static_initializer>` and the like, spans code that runs without it.
    if (functionName.startsWith('<') && ranges[0]?.count === 0) continue;
    for (const { startOffset, endOffset, count } of ranges) ran.fill(Math.min(count, 1), startOffset, endOffset);
  }
  const idle: Span[] = [];
  for (let start = ran.indexOf(0); start >= 0; ) {
    const next = ran.indexOf(1, start);
    idle.push([start, next < 0 ? length : next]);
    start = next < 0 ? -1 : ran.indexOf(0, next);
  }
  return idle;
}
