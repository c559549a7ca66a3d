import { Option } from 'commander';
import type { Session } from '../../../schemas/session.ts';
import { openRepo, type Repo } from '../../git/repo.ts';
import { cliCommand } from '../../process/installation.ts';
import { statusOf } from '../../report/json/status.ts';
import { painted, unpainted } from '../../report/terminal/colour.ts';
import type { Moment } from '../../report/terminal/next-action.ts';
import type { Screen } from '../../report/terminal/screen.ts';
import { formatStatus } from '../../report/terminal/status.ts';
import { breachesIn } from '../../store/locks.ts';
import { heldSince } from '../../store/mutex.ts';
import { stopMutex } from '../../store/session-mutexes.ts';
import { readLatestSession } from '../../store/state.ts';
import { reporting } from '../options.ts';
import { type Printing, reply } from '../output.ts';
import { watch } from '../watch.ts';

/** A pipe gets the classic 80 by 24. One row is left for the shell's prompt. */
function screenOf(stream: NodeJS.WriteStream): Screen {
  const paint = stream.isTTY && stream.hasColors() ? painted : unpainted;
  return { columns: stream.columns || 80, rows: (stream.rows || 24) - 1, paint };
}

async function momentOf(repo: Repo, { status, locks }: Session): Promise<Moment> {
  const stoppedAt = heldSince(stopMutex(repo));
  return {
    now: new Date().toISOString(),
    cli: cliCommand(repo.root),
    reviewingSince: stoppedAt === null ? null : new Date(stoppedAt).toISOString(),
    breaches: status === 'closed' ? [] : await breachesIn(repo, locks, { place: 'work tree' }),
  };
}

async function describe(repo: Repo, session: Session | null): Promise<string> {
  if (!session) return `No session has run here. Open one with: ${cliCommand(repo.root)} start <plan>`;
  return formatStatus(session, await momentOf(repo, session), screenOf(process.stdout));
}

export const command = reporting('status', 'Show the open session, or else the last one')
  .addOption(new Option('--watch', 'redraw on every change, until Ctrl-C').conflicts('json'))
  .action(async (options: Printing & { watch?: boolean }) => {
    const repo = await openRepo(process.cwd());
    if (options.watch) return watch(async () => describe(repo, readLatestSession(repo.root)));
    const session = readLatestSession(repo.root);
    const data = session ? statusOf(session, cliCommand(repo.root)) : { id: null, status: null };
    reply(options, { text: options.json ? '' : await describe(repo, session), data });
  });
