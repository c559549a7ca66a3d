import type { Usage } from '../../schemas/review.ts';
import type { ScenarioRow, Session } from '../../schemas/session.ts';
import type { Failure } from '../agents/failure.ts';
import { INSIDE_REVIEWER } from '../agents/roles.ts';
import type { Repo } from '../git/repo.ts';
import { type Finished, type RunOptions, tail } from '../process/run.ts';

/** All that a reviewer needs to answer one prompt. */
export interface Call {
  /** An audit may run outside any repository. */
  repo: Pick<Repo, 'root'> & Partial<Repo>;
  session: Pick<Session, 'id' | 'round' | 'reviewer'>;
  prompt: string;
  signal?: AbortSignal;
}

export interface ReviewRequest extends Call {
  repo: Repo;
  session: Session;
  scenarios: ScenarioRow[];
}

export interface Outage {
  kind: 'outage';
  /** For the user: how the process ended, and what it said. */
  cause: string;
  /** Set when waiting will help. `retryAfter` is in seconds. */
  rateLimit?: { retryAfter: number | null };
}

/** An answer is text that should be the review's JSON. The caller checks it, so no reviewer has to. */
export type Reply = ({ kind: 'answer'; text: string } | Outage) & { usage?: Usage };

export type Reviewer = (call: Call) => Promise<Reply>;

export function runOptions({ repo, session, prompt, signal }: Call, env: NodeJS.ProcessEnv = {}): RunOptions {
  const timeoutSeconds = session.reviewer.timeout;
  return { cwd: repo.root, input: prompt, timeoutSeconds, signal, env: { [INSIDE_REVIEWER]: '1', ...env } };
}

export function succeeded({ code, timedOut }: Finished): boolean {
  return code === 0 && !timedOut;
}

function endingOf({ code, timedOut }: Finished, { session }: Call, failure: Failure['kind']): string {
  if (failure === 'rate-limit') return 'met a rate limit';
  if (failure === 'login') return 'could not log in';
  if (timedOut) return `timed out after ${session.reviewer.timeout} s`;
  return code === null ? 'was killed' : `exited with code ${code}`;
}

/** Why a reviewer's process gave nothing. `failure` is its own account, where it gave one. */
export function outageOf(finished: Finished, call: Call, failure: Failure | null): Outage {
  const { kind = 'error', message = '', retryAfter = null } = failure ?? {};
  const said = tail(message) || tail(finished.stderr) || tail(finished.stdout);
  const cause = `The ${call.session.reviewer.name} reviewer ${endingOf(finished, call, kind)}.\n${said}`.trim();
  return { kind: 'outage', cause, ...(kind === 'rate-limit' && { rateLimit: { retryAfter } }) };
}
