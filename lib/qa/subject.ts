import type { Config } from '../../schemas/config.ts';
import type { Plan } from '../../schemas/plan.ts';
import type { Repo } from '../git/repo.ts';
import { readWorkTree } from '../git/work-tree.ts';
import { Refusal } from '../loop/problem.ts';
import { listed } from '../loop/text/wording.ts';
import { cliCommand } from '../process/installation.ts';
import { readConfig } from '../store/config.ts';
import { snapshotFile } from '../store/layout.ts';
import { readPlan } from '../store/plan.ts';
import { plansWithQaReceipt } from '../store/qa/receipt.ts';
import { readLatestSession, readOpenSession } from '../store/state.ts';

/** What a QA receipt is kept for. */
export interface Subject {
  repo: Repo;
  plan: Plan;
  branch: string | null;
}

export interface Request extends Subject {
  config: Config;
  head: string;
  /** Where a session keeps the plan that it locked. Nobody can then mend the plan, so a slip in it is no refusal. */
  lockedPlan?: string;
}

function defaultPlan({ root }: Repo, branch: string | null): string {
  const plans = plansWithQaReceipt(root, branch);
  const plan = plans.length > 1 ? undefined : (plans[0] ?? readLatestSession(root)?.plan.path);
  if (plan !== undefined) return plan;
  const several = plans.length > 1 ? `, and this branch has QA receipts for ${listed(plans)}` : '';
  throw new Refusal({
    code: 'plan-needed',
    message: `No session is open${several}.`,
    fix: `Name the plan, as in: ${cliCommand(root)} qa plan docs/plan.md`,
  });
}

/** What a `qa` command works on. An open session lends its locked plan and config. */
export async function requestFor(repo: Repo, planPath?: string): Promise<Request> {
  const { head, branch } = await readWorkTree(repo);
  if (head === null) {
    const message = 'A result is stamped with a commit, and the branch has none.';
    const commands = [`git commit --allow-empty -m 'Initial commit'`];
    throw new Refusal({ code: 'no-commit', message, fix: 'Make one:', commands });
  }
  const session = readOpenSession(repo.root);
  const place = { repo, head, branch, config: session?.config ?? readConfig(repo.root) };
  if (session && (planPath ?? session.plan.path) === session.plan.path) {
    return { ...place, plan: session.plan, lockedPlan: snapshotFile(session, session.plan.path) };
  }
  return { ...place, plan: readPlan(repo.root, planPath ?? defaultPlan(repo, branch)) };
}
