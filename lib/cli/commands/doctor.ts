import type { Diagnosis } from '../../agents/diagnosis.ts';
import { openRepo } from '../../git/repo.ts';
import { formatProblems } from '../../report/terminal/problems.ts';
import { examine } from '../doctor/examine.ts';
import { example, type ReviewerFlags, reporting, reviewerChoice, withReviewerFlags } from '../options.ts';
import { EXIT, type Printing, reply } from '../output.ts';
import { withProgress } from '../progress.ts';

interface Flags extends Printing, ReviewerFlags {
  callReviewer?: boolean;
}

function format(check: Diagnosis): string {
  return `${check.status.padEnd(8)}${check.status === 'ok' ? check.message : formatProblems([check])}`;
}

export const command = withReviewerFlags(
  reporting('doctor', 'Check the gates, the hooks, the agents and the config, and say how to mend each').option(
    '--call-reviewer',
    'make one real call to each reviewer, in which it must read a file',
  ),
)
  .addHelpText('after', example('rlcr-check doctor', 'rlcr-check doctor --call-reviewer --reviewer gemini'))
  .action(async (flags: Flags) => {
    const repo = await openRepo(process.cwd());
    const checks = await withProgress((onProgress) => {
      onProgress?.('Checking');
      return examine(repo, { reviewer: reviewerChoice(flags), callReviewer: flags.callReviewer ?? false });
    });
    const ok = checks.every(({ status }) => status !== 'failed');
    reply(flags, { text: checks.map(format).join('\n'), data: { ok, checks }, code: ok ? EXIT.ok : EXIT.unfinished });
  });
