import { checkCommit } from '../../gates/commit.ts';
import { openRepo } from '../../git/repo.ts';
import { formatProblems } from '../../report/problems.ts';
import { EXIT, warn } from '../output.ts';

export async function run(): Promise<void> {
  const { problems, warnings } = await checkCommit(await openRepo(process.cwd()));
  if (warnings.length > 0) warn(`rlcr-check: warning: the next stop would be sent back.\n${formatProblems(warnings)}`);
  if (problems.length === 0) return;
  warn(`rlcr-check: commit refused.\n${formatProblems(problems)}`);
  process.exitCode = EXIT.unfinished;
}
