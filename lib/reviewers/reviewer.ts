import type { Usage } from '../../schemas/review.ts';
import type { ScenarioRow, Session } from '../../schemas/session.ts';
import type { Repo } from '../git/repo.ts';
import { type Finished, type RunOptions, tail } from '../process/run.ts';

export interface ReviewRequest {
  repo: Repo;
  session: Session;
  prompt: string;
  scenarios: ScenarioRow[];
  signal?: AbortSignal;
}

/** An answer is text that should be the review's JSON. The caller checks it, so no reviewer has to. */
export type Reply = ({ kind: 'answer'; text: string } | { kind: 'outage'; cause: string }) & { usage?: Usage };

export type Reviewer = (request: ReviewRequest) => Promise<Reply>;

/** Set for a reviewer and all that it starts, so that its own stop never enters the loop. */
export const INSIDE_REVIEWER = 'RLCR_REVIEWER';

export function runOptions({ repo, session, prompt, signal }: ReviewRequest, env: NodeJS.ProcessEnv = {}): RunOptions {
  const timeoutSeconds = session.reviewer.timeout;
  return { cwd: repo.root, input: prompt, timeoutSeconds, signal, env: { [INSIDE_REVIEWER]: '1', ...env } };
}

/** Why a reviewer's process gave nothing, in its own words where it has any. */
export function outageOf({ code, stdout, stderr, timedOut }: Finished, { session }: ReviewRequest): Reply {
  const ending = timedOut
    ? `timed out after ${session.reviewer.timeout} s`
    : code === null
      ? 'was killed'
      : `exited with code ${code}`;
  return {
    kind: 'outage',
    cause: `The ${session.reviewer.name} reviewer ${ending}.\n${tail(stderr) || tail(stdout)}`.trim(),
  };
}
