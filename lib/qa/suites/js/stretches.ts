/** Cuts a trace into stretches of work, and says which test files each was done for. */
import { readdirSync } from 'node:fs';
import { unique } from '../../../loop/lists.ts';
import type { Note } from '../../../process/preload/protocol.ts';
import type { Threads } from '../../inputs/trace.ts';

/** A whole thread or, where a runner gives one several test files in turn, the part for one of them. */
export interface Stretch {
  thread: string;
  notes: Note[];
  /** The names of the files that say what it executed. */
  coverage: string[];
  /** Empty for the runner's own work. */
  tests: string[];
  /** Whether a test started it, and not the runner. */
  isChild: boolean;
}

/** By thread, the files that V8 wrote as it ended. */
function finalCoverage(folder: string): Map<string, string[]> {
  const files = new Map<string, string[]>();
  for (const name of readdirSync(folder)) {
    const [, pid, id] = /^coverage-(\d+)-\d+-(\d+)\.json$/.exec(name) ?? [];
    if (pid) files.set(`${pid}-${id}`, [...(files.get(`${pid}-${id}`) ?? []), name]);
  }
  return files;
}

function cutUp(thread: string, notes: Note[], final: string[]): Stretch[] {
  const stretches: Stretch[] = [];
  let open: Note[] = [];
  const close = (coverage: string[]): void => {
    stretches.push({ thread, notes: open, coverage, tests: [], isChild: false });
    open = [];
  };
  for (const note of notes) {
    if (note.kind === 'cut') close(note.coverage ? [note.coverage] : []);
    else open.push(note);
  }
  close(final);
  return stretches;
}

/** The test files that the runner gave it or, where that is not known, that it loaded. */
function testsRunIn({ notes }: Stretch, tests: Set<string>): string[] {
  const named = (kinds: Note['kind'][]): string[] =>
    unique(
      notes.flatMap((note) => (kinds.includes(note.kind) && 'path' in note && tests.has(note.path) ? note.path : [])),
    );
  const given = named(['test']);
  return given.length > 0 ? given : named(['load', 'compile']);
}

function isMainThread(thread: string): boolean {
  return thread.endsWith('-0');
}

/** The id by which a thread's parent noted it. */
export function idOf(thread: string, notes: Note[]): string {
  return isMainThread(thread) && notes[0]?.kind === 'born' ? notes[0].launch : thread;
}

/** The id of the process or thread whose start this is a note of. */
function childId(note: Note): string | null {
  if (note.kind === 'spawn') return note.launch;
  return note.kind === 'worker' ? note.thread : null;
}

/** In each thread's own order. */
export function stretchesOf(folder: string, threads: Threads, tests: Set<string>): Stretch[] {
  const final = finalCoverage(folder);
  const byThread = new Map([...threads].map(([id, notes]) => [id, cutUp(id, notes, final.get(id) ?? [])]));
  const parents = new Map<string | null, Stretch>();
  for (const stretch of [...byThread.values()].flat()) {
    for (const note of stretch.notes) parents.set(childId(note), stretch);
  }
  // Node runs a loader's hooks in a thread that nobody announces. What they fetch, the main thread runs.
  for (const [thread, stretches] of byThread) {
    const main = byThread.get(thread.replace(/\d+$/, '0'))?.at(-1);
    if (isMainThread(thread) || parents.has(thread) || !main) continue;
    main.notes = main.notes.concat(stretches.flatMap(({ notes }) => notes.filter(({ kind }) => kind !== 'time')));
    if (main.coverage.length > 0) main.coverage.push(...stretches.flatMap(({ coverage }) => coverage));
    byThread.delete(thread);
  }

  const settled = new Set<Stretch>();
  const settle = (stretch: Stretch): void => {
    if (settled.has(stretch)) return;
    settled.add(stretch);
    const parent = parents.get(idOf(stretch.thread, threads.get(stretch.thread) ?? []));
    if (parent) settle(parent);
    stretch.isChild = (parent?.tests.length ?? 0) > 0;
    stretch.tests = parent && stretch.isChild ? parent.tests : testsRunIn(stretch, tests);
  };
  const stretches = [...byThread.values()].flat();
  for (const stretch of stretches) settle(stretch);
  return stretches;
}
