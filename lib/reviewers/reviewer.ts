import type { Usage } from '../../schemas/review.ts';
import type { ScenarioRow, Session } from '../../schemas/session.ts';
import type { Repo } from '../git/repo.ts';
import { type Finished, type RunOptions, tail } from '../process/run.ts';
import { INSIDE_REVIEWER } from './inside.ts';

/** All that a reviewer needs to answer one prompt. */
export interface Call {
  repo: Repo;
  session: Pick<Session, 'id' | 'round' | 'reviewer'>;
  prompt: string;
  signal?: AbortSignal;
}

export interface ReviewRequest extends Call {
  session: Session;
  scenarios: ScenarioRow[];
}

/** An answer is text that should be the review's JSON. The caller checks it, so no reviewer has to. */
export type Reply = ({ kind: 'answer'; text: string } | { kind: 'outage'; cause: string }) & { usage?: Usage };

export type Reviewer = (call: Call) => Promise<Reply>;

export function runOptions({ repo, session, prompt, signal }: Call, env: NodeJS.ProcessEnv = {}): RunOptions {
  const timeoutSeconds = session.reviewer.timeout;
  return { cwd: repo.root, input: prompt, timeoutSeconds, signal, env: { [INSIDE_REVIEWER]: '1', ...env } };
}

export function succeeded({ code, timedOut }: Finished): boolean {
  return code === 0 && !timedOut;
}

/** Why a reviewer's process gave nothing. `said` is its own account, where its output has a place for one. */
export function outageOf({ code, stdout, stderr, timedOut }: Finished, { session }: Call, said = ''): Reply {
  const ending = timedOut
    ? `timed out after ${session.reviewer.timeout} s`
    : code === null
      ? 'was killed'
      : `exited with code ${code}`;
  return {
    kind: 'outage',
    cause: `The ${session.reviewer.name} reviewer ${ending}.\n${tail(said) || tail(stderr) || tail(stdout)}`.trim(),
  };
}
