import { readGateState } from '../gates/install.ts';
import type { Repo } from '../git/repo.ts';
import { cliCommand } from '../process/installation.ts';
import { readMoment } from '../report/moment.ts';
import { formatAllTrees } from '../report/terminal/all-trees.ts';
import { painted, unpainted } from '../report/terminal/colour.ts';
import { formatProblems } from '../report/terminal/problems.ts';
import type { Screen } from '../report/terminal/screen.ts';
import { formatStatus } from '../report/terminal/status.ts';
import { readAllTrees } from '../report/work-trees.ts';
import { readLatestSession } from '../store/state.ts';

/** A pipe gets the classic 80 by 24. One row is left for the shell's prompt. */
function screenOf(stream: NodeJS.WriteStream): Screen {
  const paint = stream.isTTY && stream.hasColors() ? painted : unpainted;
  return { columns: stream.columns || 80, rows: (stream.rows || 24) - 1, paint };
}

async function describeNone(repo: Repo, where: string): Promise<string> {
  const { problem } = await readGateState(repo);
  const none = `No session has run ${where}. Open one with: ${cliCommand(repo.root)} start <plan>`;
  return problem ? `${none}\n${formatProblems([problem])}` : none;
}

export async function describeHere(repo: Repo): Promise<string> {
  const session = readLatestSession(repo.root);
  if (!session) return describeNone(repo, 'here');
  return formatStatus(session, await readMoment(repo, session), screenOf(process.stdout));
}

export async function describeAll(repo: Repo): Promise<string> {
  const all = await readAllTrees(repo);
  if (all.sessions.length + all.damaged.length === 0) return describeNone(repo, 'in any work tree');
  return formatAllTrees(all, repo.root, screenOf(process.stdout));
}
