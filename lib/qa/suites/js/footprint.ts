/** What a stretch of a test's work depended on. */
import { basename } from 'node:path';
import { isInstalled, type Note } from '../../../process/preload/protocol.ts';
import { type Accessed, isAccess } from '../../inputs/trace.ts';
import type { Script } from './coverage.ts';
import { overlap, type Span } from './spans.ts';
import type { Stretch } from './stretches.ts';

export interface Footprint {
  /** By source that it loaded, what of that was idle. */
  idle: Map<string, Span[]>;
  /** The names of the inputs that count whole. */
  whole: Set<string>;
  seconds: number;
  doubt: string | null;
}

export function emptyFootprint(): Footprint {
  return { idle: new Map(), whole: new Set(), seconds: 0, doubt: null };
}

function visit({ idle }: Footprint, path: string, spans: Span[]): void {
  const before = idle.get(path);
  idle.set(path, before && before !== spans ? overlap(before, spans) : spans);
}

/** Adds `other` to `footprint`, taking of its sources those that `counts`. */
export function absorb(footprint: Footprint, other: Footprint, counts: (path: string) => boolean = () => true): void {
  for (const [path, spans] of other.idle) if (counts(path)) visit(footprint, path, spans);
  for (const name of other.whole) footprint.whole.add(name);
  footprint.doubt ??= other.doubt;
}

export interface Context {
  /** The ids of the processes and threads that left notes. */
  reported: Set<string>;
  /** Whether a loader has esbuild transform modules, from text that the loader has read. */
  hasTsx: boolean;
  inputsOf(note: Accessed): string[];
  unseenIn(argv: string[]): string | null;
}

function doubtOf(note: Note, { reported, hasTsx, unseenIn }: Context): string | null {
  if (note.kind === 'worker') return reported.has(note.thread) ? null : 'it starts a thread that leaves no record';
  if (note.kind !== 'spawn') return null;
  const program = basename(note.argv[0] ?? '');
  if (hasTsx && program === 'esbuild') return null;
  // A shell may run something else beside the Node that reported.
  const unseen = (note.argv[1] === '-c' ? unseenIn(note.argv) : null) ?? (reported.has(note.launch) ? null : program);
  return unseen && `it starts ${unseen}, which leaves no record`;
}

/** `scripts` are what its coverage shows. Without any, each source that it loaded counts whole. */
export function footprintOf(stretch: Stretch, scripts: Script[], context: Context): Footprint {
  const { notes, tests } = stretch;
  const footprint = emptyFootprint();
  // Runners ask for the text of every test's own function.
  const own = scripts.filter(({ path }) => tests.includes(path));
  const quotes = notes.flatMap((note) =>
    note.kind === 'quote' && !own.some(({ code }) => code?.includes(note.text)) ? note.text : [],
  );
  const isBlurred = notes.some(({ kind }) => kind === 'blur');
  for (const { path, idle, code } of scripts) {
    if (idle && !isBlurred && !quotes.some((quote) => code?.includes(quote) ?? true)) visit(footprint, path, idle);
    else footprint.whole.add(path);
  }
  for (const note of notes) {
    footprint.doubt ??= doubtOf(note, context);
    if (note.kind === 'time' && !stretch.isChild) footprint.seconds += note.seconds;
    if (note.kind === 'compile' && !footprint.idle.has(note.path)) footprint.whole.add(note.path);
    if (!isAccess(note) || note.kind === 'types' || isInstalled(note.path)) continue;
    if (note.kind !== 'read' && footprint.idle.has(note.path)) continue;
    for (const name of context.inputsOf(note)) footprint.whole.add(name);
  }
  return footprint;
}
