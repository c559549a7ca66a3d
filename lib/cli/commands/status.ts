import { openRepo } from '../../git/repo.ts';
import { cliCommand } from '../../process/installation.ts';
import { formatStatus } from '../../report/status.ts';
import { statusOf } from '../../report/status-json.ts';
import { readLatestSession } from '../../store/state.ts';
import { reporting } from '../options.ts';
import { type Printing, reply } from '../output.ts';

export const command = reporting('status', 'Show the open session, or else the last one').action(
  async (options: Printing) => {
    const { root } = await openRepo(process.cwd());
    const session = readLatestSession(root);
    if (!session) return reply(options, { text: 'No session has run here.', data: { id: null, status: null } });
    reply(options, { text: formatStatus(root, session), data: statusOf(session, cliCommand(root)) });
  },
);
