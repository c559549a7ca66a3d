import { openRepo } from '../../git/repo.ts';
import { cliCommand } from '../../process/installation.ts';
import { statusOf } from '../../report/json/status.ts';
import { cancel } from '../../session/operator.ts';
import { sessionDir } from '../../store/layout.ts';
import { example, reporting } from '../options.ts';
import { type Printing, reply } from '../output.ts';

export const command = reporting('cancel', 'Close the session and release its locks; every file is kept')
  .addHelpText('after', example('rlcr-check cancel'))
  .action(async (options: Printing) => {
    const repo = await openRepo(process.cwd());
    const closed = await cancel(repo);
    if (!closed) return reply(options, { text: 'No session is open here.', data: { id: null, status: null } });
    const { id, session } = closed;
    reply(options, {
      text: `Session ${id} is closed as ${session?.exit?.reason ?? 'cancelled'}, and its locks are released. Its files stay in ${sessionDir(id)}.`,
      data: session ? statusOf(session, cliCommand(repo.root)) : { id, status: 'closed', exit_reason: 'cancelled' },
    });
  });
