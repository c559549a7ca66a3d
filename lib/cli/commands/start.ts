import { openRepo } from '../../git/repo.ts';
import { example, reporting } from '../options.ts';
import { openSession, printAnnouncement, type StartFlags, withStartFlags } from '../starting.ts';
import { carryOn } from '../step.ts';

export const command = withStartFlags(
  reporting('start', 'Open a session on a plan, and print the first prompt')
    .argument('<plan>', 'a markdown file, tracked or not, or - for standard input')
    .addHelpText('after', example('rlcr-check start docs/plan.md --reviewer codex')),
).action(async (plan: string, flags: StartFlags) => {
  const repo = await openRepo(process.cwd());
  const opened = await openSession(repo, process.cwd(), plan, flags);
  printAnnouncement(opened, flags);
  await carryOn(repo, opened.session, flags);
});
