import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { git, type Repo } from '../git/repo.ts';
import { unique } from '../loop/lists.ts';
import { tail } from '../process/run.ts';
import type { Agent, Exit, Reader, Report, Task } from './agent.ts';
import { parseFields } from './json.ts';

/** How long a CLI may retry by itself. It keeps its context while it does, but may sleep for hours without a word. */
const PATIENCE_MS = 60_000;

export async function gitDirsOf(repo: Repo): Promise<string[]> {
  return unique([repo.commonDir, (await git(repo, ['rev-parse', '--absolute-git-dir'])).trim()]);
}

export async function withScratch<Result>(call: (scratch: string) => Promise<Result>): Promise<Result> {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'rlcr-agent-')));
  try {
    return await call(scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Gives one call of an implementer its task, and clears up after it. */
export async function withTask<Result>(
  repo: Repo,
  choices: Pick<Task, 'model' | 'maxCost'>,
  call: (task: Task) => Promise<Result>,
): Promise<Result> {
  const gitDirs = await gitDirsOf(repo);
  return withScratch((scratch) => call({ ...choices, root: repo.root, gitDirs, scratch }));
}

/** Follows the output of one call, and keeps only the report. */
export class Listener {
  report: Report = { activity: '', answer: '', usage: undefined, failure: null };
  readonly #reader: Reader;
  #failingSince: number | null = null;

  constructor(agent: Agent, task: Task) {
    this.#reader = agent.reader(task);
  }

  /** Takes one line of stdout or stderr. A CLI, or a wrapper round it, may print lines that are no events. */
  hear(line: string): Report {
    const event = parseFields(line);
    return this.#update('type' in event ? this.#reader.hear(event, this.report) : this.#reader.overhear?.(line));
  }

  /** Whether a failure has stood so long that the call should be ended, with that failure as its result. */
  get isStuck(): boolean {
    return this.#failingSince !== null && Date.now() - this.#failingSince > PATIENCE_MS;
  }

  /** Call it while the scratch folder lasts, however the process ended. An exit code of 0 does not show that any work was done. */
  finish(exit: Exit): Report {
    const { failure } = this.#update(this.#reader.finish?.(exit, this.report));
    if (failure) return this.#update({ failure: { ...failure, message: tail(failure.message || exit.stderr) } });
    return exit.code === 0 ? this.report : this.#update({ failure: { kind: 'error', message: tail(exit.stderr) } });
  }

  #update(change: Partial<Report> | undefined): Report {
    this.report = { ...this.report, ...change };
    this.#failingSince = this.report.failure ? (this.#failingSince ?? Date.now()) : null;
    return this.report;
  }
}
