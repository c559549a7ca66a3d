import { liveOtherSession } from '../../audit/other-tools.ts';
import { checkCommit } from '../../gates/commit.ts';
import { openRepo, type Repo } from '../../git/repo.ts';
import type { Problem } from '../../loop/problem.ts';
import { formatProblems } from '../../report/terminal/problems.ts';
import { readPointer } from '../../store/pointer.ts';
import { EXIT, warn } from '../output.ts';

/** A session of ours has locks of its own, and may have been started in order to amend the other tool's plan. */
async function checkOtherTool(repo: Repo): Promise<Problem[]> {
  const live = readPointer(repo.root) === 'absent' ? liveOtherSession(repo.root) : null;
  return live ? live.checkLock(repo, 'index') : [];
}

export async function run(): Promise<void> {
  const repo = await openRepo(process.cwd());
  const [{ problems: own, warnings }, beside] = await Promise.all([checkCommit(repo), checkOtherTool(repo)]);
  const problems = [...own, ...beside];
  if (warnings.length > 0) warn(`rlcr-check: warning: the next stop would be sent back.\n${formatProblems(warnings)}`);
  if (problems.length === 0) return;
  warn(`rlcr-check: commit refused.\n${formatProblems(problems)}`);
  process.exitCode = EXIT.unfinished;
}
