import { openRepo } from '../../git/repo.ts';
import { cliCommand } from '../../process/installation.ts';
import { statusOf } from '../../report/json/status.ts';
import { describeEnding } from '../../report/terminal/step.ts';
import { pause } from '../../session/operator.ts';
import { example, reporting } from '../options.ts';
import { type Printing, reply } from '../output.ts';

export const command = reporting('pause', 'Let the agent stop; the locks stay')
  .addHelpText('after', example('rlcr-check pause'))
  .action(async (options: Printing) => {
    const repo = await openRepo(process.cwd());
    const session = await pause(repo);
    reply(options, { text: describeEnding(repo.root, session), data: statusOf(session, cliCommand(repo.root)) });
  });
