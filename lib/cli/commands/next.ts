import { UNDER_RUN } from '../../agents/roles.ts';
import { ensureGates } from '../../gates/install.ts';
import { openRepo } from '../../git/repo.ts';
import { pointedSessionId } from '../../store/state.ts';
import { example, reporting } from '../options.ts';
import { type Printing, reply, warn } from '../output.ts';
import { endRound } from '../step.ts';

export const command = reporting('next', 'End the round: check it, have it reviewed, and print what follows')
  .addHelpText('after', example('rlcr-check next'))
  .action(async (options: Printing) => {
    const repo = await openRepo(process.cwd());
    if (pointedSessionId(repo.root) !== null) for (const note of await ensureGates(repo)) warn(note);
    if (process.env[UNDER_RUN] !== repo.root) return endRound(repo, options, { askedAt: performance.timeOrigin });
    const message = 'Nothing was done: "run" is driving this session, and ends the round when your turn ends.';
    reply(options, { text: message, data: { step: 'busy', message, problems: [], prompt_file: null } });
  });
