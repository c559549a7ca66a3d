/** Where a runner has no public way to say which test file a thread is running, or when. */
import Module from 'node:module';
import { workerData } from 'node:worker_threads';
import { recorder } from './execution.ts';
import { cut, note, ROOT, SUITE } from './notes.ts';
import { watch } from './watch.ts';

type JestRun = (
  global: unknown,
  project: unknown,
  environment: { global: typeof globalThis },
  ...rest: unknown[]
) => unknown;

type AvaMessage = { ava?: { options?: { file?: string } } };

const JEST_CIRCUS = /\/jest-circus\/(?:build\/)?runner\.js$/;

function noteTest(file: unknown): void {
  if (typeof file === 'string' && file.startsWith(`${ROOT}/`))
    note({ kind: 'test', path: file.slice(ROOT.length + 1) });
}

function recorded(run: JestRun): JestRun {
  return async (global, project, environment, ...rest) => {
    cut();
    recorder.start(environment.global);
    try {
      return await run(global, project, environment, ...rest);
    } finally {
      recorder.take();
    }
  };
}

/** Jest's `--env` would miss a test file that names its own environment. Every file goes through this function. */
function jest(): void {
  watch(Module.prototype, ['load'], ([path], self) => () => {
    if (!JEST_CIRCUS.test(String(path))) return;
    const module = self as { exports: JestRun & { default?: JestRun } };
    module.exports = recorded(module.exports.default ?? module.exports);
  });
}

/** A worker thread is born with its options, and a child process is sent them. ava does not say whose a crash is. */
function ava(): void {
  noteTest(workerData?.options?.file);
  watch(process, ['emit'], ([event, payload]) => {
    if (event === 'message') noteTest((payload as AvaMessage).ava?.options?.file);
    if (event === 'uncaughtException' || event === 'unhandledRejection')
      note({ kind: 'crash', text: (payload as Error).message.replace(/\n.*/s, '') });
  });
}

function node(): void {
  const { NODE_TEST_CONTEXT, NODE_OPTIONS = '', RLCR_REPORTER_OPTIONS = '' } = process.env;
  if (!NODE_TEST_CONTEXT) return;
  noteTest(process.argv[1]);
  // The reporter is for the runner alone, and not for what a test starts.
  process.env.NODE_OPTIONS = NODE_OPTIONS.replace(RLCR_REPORTER_OPTIONS, '');
}

export function watchRunner(): void {
  const watchers: Record<string, () => void> = { jest, ava, node };
  watchers[SUITE]?.();
}
