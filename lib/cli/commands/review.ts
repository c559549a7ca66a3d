import { openRepo } from '../../git/repo.ts';
import { callingChat } from '../../hosts/chat.ts';
import { startBranchReview } from '../../session/branch-review.ts';
import { example, type ReviewerFlags, reporting, reviewerChoice, someText, withReviewerFlags } from '../options.ts';
import type { Printing } from '../output.ts';
import { announce, printAnnouncement } from '../starting.ts';
import { endRound } from '../step.ts';

interface Flags extends Printing, ReviewerFlags {
  goal?: string;
  base?: string;
}

export const command = withReviewerFlags(
  reporting('review', "Have the branch's own change reviewed once, with no plan needed")
    .option(
      '--goal <text>',
      "what the change is meant to do (default: the last session's plan, else the commit messages)",
      someText,
    )
    .option('--base <rev>', 'the branch that the work will be merged into, or a fixed commit', someText)
    .addHelpText('after', example('rlcr-check review', "rlcr-check review --goal 'Refuse parcels over 30 kg'")),
).action(async (flags: Flags) => {
  const repo = await openRepo(process.cwd());
  const session = await startBranchReview(repo, { ...flags, reviewer: reviewerChoice(flags), owner: callingChat() });
  printAnnouncement({ session, announcement: await announce(repo, session, flags) }, flags);
  await endRound(repo, flags);
});
