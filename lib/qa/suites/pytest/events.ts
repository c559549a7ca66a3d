/** What the plugin in hooks/pytest writes: a file for each pytest process, with one event on each line. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** `functions` has the dotted names that were called, for each module that was loaded. */
export interface Reach {
  functions: Record<string, string[]>;
  reads: string[];
  doubt: string | null;
}

export interface Interpreter {
  python: string;
  /** A digest that differs between two virtual environments. */
  environment: string;
}

interface Test {
  file: string;
  name: string;
}

interface Fields {
  started: Interpreter & { packages: string[]; settings: string | null };
  /** Collection failed, of a file or, with null, of a folder. */
  broken: { file: string | null; failure: string };
  opened: { file: string; skipped: boolean };
  /** The file has tests, and these of them are to run. */
  collected: { file: string; tests: string[] };
  began: Test;
  ended: Test & { seconds: number; skipped: boolean; failure: string | null };
  finished: { common: Reach; tests: (Test & Reach)[] };
}

/** The events of one process, by kind. */
export type Process = { [Kind in keyof Fields]: Fields[Kind][] };

function reportsIn(folder: string): string[] {
  const names = readdirSync(folder).filter((name) => name.endsWith('.report'));
  return names.map((name) => readFileSync(join(folder, name), 'utf8'));
}

function parse(report: string): Process {
  const events: Process = { started: [], broken: [], opened: [], collected: [], began: [], ended: [], finished: [] };
  // A process that was killed may leave half a line.
  for (const line of report.split('\n').slice(0, -1)) {
    const event = JSON.parse(line);
    events[event.event as keyof Fields].push(event);
  }
  return events;
}

export function readProcesses(folder: string): Process[] {
  return reportsIn(folder)
    .map(parse)
    .filter(({ started }) => started.length > 0);
}

/** All that were begun, less the one that is running. */
export function countFinishedFiles(folder: string): number {
  const begun = reportsIn(folder).flatMap((report) => report.match(/^\{"event": "began", "file": ".*?", /gm) ?? []);
  return Math.max(0, new Set(begun).size - 1);
}

export function remember({ python, environment }: Interpreter): string {
  return `${environment} ${python}`;
}

export function recall(memo = ''): Interpreter | null {
  const [, environment, python] = /^(\w+) (.+)$/s.exec(memo) ?? [];
  return environment && python ? { environment, python } : null;
}
