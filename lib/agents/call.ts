import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { git, type Repo } from '../git/repo.ts';
import { unique } from '../loop/lists.ts';
import { tail } from '../process/run.ts';
import type { Agent, Exit, Reader, Report, Task } from './agent.ts';
import { parseFields } from './json.ts';

export async function gitDirsOf(repo: Repo): Promise<string[]> {
  return unique([repo.commonDir, (await git(repo, ['rev-parse', '--absolute-git-dir'])).trim()]);
}

/** Gives one call its task, and clears up after it. */
export async function withTask<Result>(
  repo: Repo,
  choices: Pick<Task, 'model' | 'effort' | 'maxCost'>,
  call: (task: Task) => Promise<Result>,
): Promise<Result> {
  const gitDirs = await gitDirsOf(repo);
  const scratch = mkdtempSync(join(tmpdir(), 'rlcr-agent-'));
  try {
    return await call({ ...choices, root: repo.root, gitDirs, scratch });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Follows the output of one call, and keeps only the report. */
export class Listener {
  report: Report = { activity: '', answer: '', usage: undefined, failure: null };
  readonly #reader: Reader;

  constructor(agent: Agent, task: Task) {
    this.#reader = agent.reader(task);
  }

  /** Takes one line of stdout or stderr. A CLI, or a wrapper round it, may print lines that are no events. */
  hear(line: string): Report {
    return this.#update(this.#reader.hear(parseFields(line), this.report));
  }

  /** Call it inside `withTask`, however the process ended. An exit code of 0 does not show that any work was done. */
  finish(exit: Exit): Report {
    const { failure } = this.#update(this.#reader.finish?.(exit, this.report));
    if (failure) return this.#update({ failure: { ...failure, message: tail(failure.message || exit.stderr) } });
    return exit.code === 0 ? this.report : this.#update({ failure: { kind: 'error', message: tail(exit.stderr) } });
  }

  #update(change: Partial<Report> | undefined): Report {
    this.report = { ...this.report, ...change };
    return this.report;
  }
}
