import { resolve } from 'node:path';
import { readGateState } from '../../gates/install.ts';
import type { Repo } from '../../git/repo.ts';
import type { Problem } from '../../loop/problem.ts';
import { cliCommand } from '../../process/installation.ts';
import { readLatestSession } from '../../store/state.ts';
import type { AllTrees } from '../work-trees.ts';
import { statusOf } from './status.ts';
import type { WorkTreeStatus } from './status-shape.ts';

/** The work tree's open session, or else its last one. Null if none has run. */
export async function readStatus(repo: Repo): Promise<WorkTreeStatus | null> {
  const session = readLatestSession(repo.root);
  if (!session) return null;
  const { problem } = await readGateState(repo);
  return { ...statusOf(session, cliCommand(repo.root)), work_tree: repo.root, gates_problem: problem };
}

/** What `status --all --json` prints. A problem's `file` is absolute, since it may be in any work tree. */
export function allTreesStatus({ sessions, damaged }: AllTrees): { sessions: WorkTreeStatus[]; problems: Problem[] } {
  return {
    sessions: sessions.map(({ root, session, moment }) => ({
      ...statusOf(session, moment.cli),
      work_tree: root,
      gates_problem: moment.gatesOff,
    })),
    problems: damaged.flatMap(({ root, problems }) =>
      problems.map((problem) => ({ ...problem, file: resolve(root, problem.file ?? '') })),
    ),
  };
}
