import type { Config } from '../../schemas/config.ts';
import type { Plan, Scenario } from '../../schemas/plan.ts';
import type { ScenarioRow } from '../../schemas/session.ts';
import type { Repo } from '../git/repo.ts';
import { runShell, tail } from '../process/run.ts';

/** What a QA receipt is kept for. */
export interface Subject {
  repo: Repo;
  plan: Plan;
  branch: string | null;
}

export interface Recheck extends Subject {
  config: Config;
  head: string;
  /** Nothing may carry. */
  full: boolean;
  signal?: AbortSignal;
  onProgress?: (activity: string) => void;
}

async function runScenario(
  { id, covers, run, timeout = 600 }: Scenario,
  { repo, head, signal }: Recheck,
): Promise<ScenarioRow> {
  const row = { id, scenario: id, covers, carried: false };
  if (!run) return { ...row, result: 'missing', head: null, evidence: '' };
  const { code, stdout, stderr } = await runShell(run, { cwd: repo.root, timeoutSeconds: timeout, signal });
  return { ...row, result: code === 0 ? 'pass' : 'fail', head, evidence: tail(`${stdout}\n${stderr}\nexit ${code}`) };
}

/** The scenarios' results at this head, for a round's review. */
export async function recheck(request: Recheck): Promise<ScenarioRow[]> {
  const rows: ScenarioRow[] = [];
  for (const scenario of request.plan.scenarios) {
    request.onProgress?.(`Running scenario ${scenario.id}`);
    rows.push(await runScenario(scenario, request));
  }
  return rows;
}
