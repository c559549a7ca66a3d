import { openRepo } from '../../git/repo.ts';
import { callingChat } from '../../hosts/chat.ts';
import { resume } from '../../session/operator.ts';
import {
  example,
  type ReviewerFlags,
  reporting,
  reviewerChoice,
  someText,
  wholeNumber,
  withReviewerFlags,
} from '../options.ts';
import type { Printing } from '../output.ts';
import { carryOn } from '../step.ts';

interface Flags extends Printing, ReviewerFlags {
  note?: string;
  rounds?: number;
}

export const command = withReviewerFlags(
  reporting('resume', 'Go on after a halt or a pause, or take the session over from another chat')
    .option('--note <text>', 'what you did or decided, for the implementer and the reviewer', someText)
    .option('--rounds <n>', 'rounds to add to the progress budget', wholeNumber),
)
  .addHelpText('after', example("rlcr-check resume --note 'Keep the old endpoint' --rounds 5"))
  .action(async (flags: Flags) => {
    const repo = await openRepo(process.cwd());
    const session = await resume(repo, { ...flags, reviewer: reviewerChoice(flags), owner: callingChat() });
    await carryOn(repo, session, flags);
  });
