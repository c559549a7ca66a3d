import { stripVTControlCharacters } from 'node:util';
import type { Capture } from '../../../schemas/qa.ts';
import { printable } from '../../loop/text/printable.ts';
import { type Finished, runShell, tail } from '../../process/run.ts';
import { expand, globber } from '../inputs/globs.ts';
import { filesNamedIn, traced } from '../inputs/trace.ts';
import { declaredEnv } from './cases.ts';
import type { Surveyed } from './select.ts';
import { inputsNow, type Survey, stamp } from './survey.ts';

const DEFAULT_TIMEOUT_SECONDS = 600;
const KEPT_OF_A_PASS = 500;
const KEPT_OF_A_FAILURE = 2000;
/** A shorter value, such as `1` or `true`, is no secret and would blank half of the output. */
const SHORTEST_SECRET = 6;

function headline({ code, timedOut }: Finished, seconds: number, timeout: number): string {
  if (timedOut) return `Timed out after ${timeout} s.`;
  return `${code === null ? 'Ended by a signal' : `Exit ${code}`} after ${seconds.toFixed(1)} s.`;
}

function withoutSecrets(text: string, one: Surveyed): string {
  return declaredEnv(one, process.env).reduce(
    (hidden, [name, value = '']) => (value.length < SHORTEST_SECRET ? hidden : hidden.split(value).join(`$${name}`)),
    text,
  );
}

/** Text as it may be stored: no escape sequences, and no value of a declared variable. */
export function asEvidence(text: string, one: Surveyed): string {
  return printable(withoutSecrets(stripVTControlCharacters(text), one));
}

/** Each stream gets its share, so that a flood on one does not push out the cause on the other. */
function outputOf({ stdout, stderr }: Finished, one: Surveyed, limit: number): string[] {
  return [stdout, stderr].map((stream) => tail(asEvidence(stream, one), limit)).filter(Boolean);
}

export async function runCase(found: Survey, one: Surveyed, signal?: AbortSignal): Promise<Capture> {
  const { root } = found.repo;
  const { run = '', timeout = DEFAULT_TIMEOUT_SECONDS } = one;
  if (one.each !== undefined) {
    const evidence = `Nothing ran: ${one.each} matches no file.`;
    return stamp(found, one, { result: 'fail', evidence, seconds: 0, inputs: new Map() });
  }
  const set = Array.isArray(one.env) ? {} : one.env;
  const before = inputsNow(found, one.inputs);
  const startedAt = performance.now();
  const { value: finished, read } = await traced(root, set.NODE_OPTIONS ?? process.env.NODE_OPTIONS ?? '', (tracing) =>
    // Under NODE_TEST_CONTEXT, which a surrounding `node --test` sets, a nested one runs nothing and exits 0.
    runShell(run, {
      cwd: root,
      env: { NODE_TEST_CONTEXT: undefined, ...set, ...tracing },
      timeoutSeconds: timeout,
      signal,
    }),
  );
  const seconds = Math.round(performance.now() - startedAt) / 1000;
  const passed = finished.code === 0 && !finished.timedOut;
  const output = outputOf(finished, one, passed ? KEPT_OF_A_PASS : KEPT_OF_A_FAILURE);
  const discovered = [...read, ...filesNamedIn(root, run), ...expand(one.surfaces, globber(root))];
  return stamp(found, one, {
    result: passed ? 'pass' : 'fail',
    evidence: [headline(finished, seconds, timeout), ...output].join('\n'),
    seconds,
    // A file that was edited while the scenario ran keeps its earlier fingerprint, and so reads as changed.
    inputs: new Map([
      ...before,
      ...inputsNow(
        found,
        discovered.filter((name) => !before.has(name)),
      ),
    ]),
  });
}

/** Works through the items in order, so many at a time. After an error no more are begun. */
export async function inParallel<Item>(
  items: Item[],
  jobs: number,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const queue = (function* () {
    yield* items;
  })();
  const worker = async (): Promise<void> => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: Math.min(jobs, items.length) }, worker));
}
