import { InvalidArgumentError } from 'commander';
import { planPruning, prune } from '../../driver/prune.ts';
import { openRepo } from '../../git/repo.ts';
import { secondsIn } from '../../loop/run/quantities.ts';
import { describePruning } from '../../report/terminal/run-pruning.ts';
import { example, reporting } from '../options.ts';
import { type Printing, reply } from '../output.ts';

interface Flags extends Printing {
  dryRun?: boolean;
  olderThan: string;
}

function age(typed: string): string {
  if (Number.isNaN(secondsIn(typed))) throw new InvalidArgumentError('It must be a duration such as 12h or 30d, or 0.');
  return typed;
}

export const command = reporting('prune', 'Remove old closed sessions, and the work trees of run that are merged')
  .option('--dry-run', 'say what would be removed, and remove nothing')
  .option('--older-than <duration>', 'how long ago a session must have begun', age, '30d')
  .addHelpText('after', example('rlcr-check prune --older-than 7d --dry-run'))
  .action(async ({ dryRun = false, olderThan, ...printing }: Flags) => {
    const repo = await openRepo(process.cwd());
    const pruning = await planPruning(repo, Date.now() - secondsIn(olderThan) * 1000);
    if (!dryRun) await prune(repo, pruning);
    reply(printing, { text: describePruning(pruning, olderThan, dryRun), data: { dry_run: dryRun, ...pruning } });
  });
