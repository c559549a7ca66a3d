import type { Verification } from './gates/verification.ts';
import { verify as verifyCommit } from './gates/verify.ts';
import { openRepo } from './git/repo.ts';
import type { SessionStatus, WorkTreeStatus } from './report/json/status-shape.ts';
import { readStatus } from './report/json/work-trees.ts';

export { type Problem, Refusal } from './loop/problem.ts';
export type { SessionStatus, Verification, WorkTreeStatus };

export interface Options {
  /** Any folder of the repository. The default is the current one. */
  cwd?: string;
}

/** The open session, or else the last one, as `status --json` prints it. Null if none has run. */
export async function status({ cwd = process.cwd() }: Options = {}): Promise<WorkTreeStatus | null> {
  return readStatus(await openRepo(cwd));
}

/** Whether a committed receipt covers the content of `rev`, as `verify --json` prints it. */
export async function verify({
  cwd = process.cwd(),
  rev = 'HEAD',
}: Options & { rev?: string } = {}): Promise<Verification> {
  return verifyCommit(await openRepo(cwd), rev);
}
