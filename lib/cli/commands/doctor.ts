import type { Diagnosis } from '../../agents/diagnosis.ts';
import { openRepo } from '../../git/repo.ts';
import { examine } from '../../hosts/doctor/examine.ts';
import { formatProblems } from '../../report/terminal/problems.ts';
import { type ReviewerFlags, reporting, reviewerChoice, withReviewerFlags } from '../options.ts';
import { EXIT, type Printing, reply } from '../output.ts';
import { withProgress } from '../progress.ts';

interface Flags extends Printing, ReviewerFlags {
  callReviewer?: boolean;
}

function format(check: Diagnosis): string {
  return `${check.status.padEnd(8)}${check.status === 'ok' ? check.message : formatProblems([check])}`;
}

export const command = withReviewerFlags(
  reporting('doctor', 'Check that the hooks are live and trusted, and that the reviewer can be called').option(
    '--call-reviewer',
    'make one real call, in which the reviewer must read a file',
  ),
).action(async (flags: Flags) => {
  const repo = await openRepo(process.cwd());
  const checks = await withProgress((onProgress) => {
    onProgress?.('Checking');
    return examine(repo, { reviewer: reviewerChoice(flags), callReviewer: flags.callReviewer ?? false });
  });
  const ok = checks.every(({ status }) => status !== 'failed');
  reply(flags, { text: checks.map(format).join('\n'), data: { ok, checks }, code: ok ? EXIT.ok : EXIT.unfinished });
});
