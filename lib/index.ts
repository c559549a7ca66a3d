import type { Verification } from './gates/verification.ts';
import { verify as verifyCommit } from './gates/verify.ts';
import { openRepo } from './git/repo.ts';
import { cliCommand } from './process/installation.ts';
import { statusOf } from './report/json/status.ts';
import type { SessionStatus } from './report/json/status-shape.ts';
import { readLatestSession } from './store/state.ts';

export { type Problem, Refusal } from './loop/problem.ts';
export type { SessionStatus, Verification };

export interface Options {
  /** Any folder of the repository. The default is the current one. */
  cwd?: string;
}

/** The open session, or else the last one, as `status --json` prints it. Null if none has run. */
export async function status({ cwd = process.cwd() }: Options = {}): Promise<SessionStatus | null> {
  const { root } = await openRepo(cwd);
  const session = readLatestSession(root);
  return session && statusOf(session, cliCommand(root));
}

/** Whether a committed receipt covers the content of `rev`, as `verify --json` prints it. */
export async function verify({
  cwd = process.cwd(),
  rev = 'HEAD',
}: Options & { rev?: string } = {}): Promise<Verification> {
  return verifyCommit(await openRepo(cwd), rev);
}
