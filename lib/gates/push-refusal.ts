import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { JournalEntry } from '../../schemas/journal.ts';
import { changedPaths } from '../git/content.ts';
import { existing, resolveCommit } from '../git/history.ts';
import { git, type Repo, records } from '../git/repo.ts';
import type { Problem } from '../loop/problem.ts';
import { quote, quotePath } from '../loop/text/shell-words.ts';
import { listed, short } from '../loop/text/wording.ts';
import { cliCommand } from '../process/installation.ts';
import { exitReasonFile, sessionFile } from '../store/layout.ts';
import { stateFile } from '../store/state.ts';
import { differences } from './coverage.ts';
import type { Outgoing } from './gating.ts';

export const OVERRIDE = 'RLCR_ALLOW_PUSH';

async function whatDiffers(repo: Repo, { commit, bases }: Outgoing, entry: JournalEntry | undefined): Promise<string> {
  if (!entry) return 'No receipt covers it.';
  const inPaths = (paths: string[]): string => (paths.length > 0 ? `: ${listed(paths, 20)}.` : '.');
  if (entry.receipt) {
    const paths = await differences(repo, entry.receipt, commit, bases);
    return `It differs from ${short(entry.receipt.head)}, which session ${entry.id} accepted${inPaths(paths)}`;
  }
  const [base] = await existing(repo, [entry.base]);
  const ending = entry.open ? 'is still open' : `ended as ${entry.verdict}`;
  return `Session ${entry.id} ${ending}, so this is unaccepted${inPaths(base ? await changedPaths(repo, base, commit) : [])}`;
}

/** Commands that put the pushed commit under HEAD, since that is what a session reviews. */
async function goTo(repo: Repo, { commit, localBranch }: Outgoing): Promise<string[]> {
  if ((await resolveCommit(repo, 'HEAD')) === commit) return [];
  if (!localBranch) return [`git switch --detach ${short(commit)}`];
  const [checkedOutAt] = records(
    await git(repo, ['for-each-ref', '--format=%(worktreepath)', `refs/heads/${localBranch}`]),
    '\n',
  );
  return [checkedOutAt ? `cd ${quote(checkedOutAt)}` : `git switch ${quote(localBranch)}`];
}

async function wayToReceipt(
  repo: Repo,
  outgoing: Outgoing,
  entry: JournalEntry | undefined,
): Promise<Pick<Problem, 'fix' | 'commands'>> {
  const cli = cliCommand(repo.root);
  if (!entry) return { fix: `Have it reviewed against a plan: ${cli} start <plan> --mode attestation.` };
  if (entry.open && existsSync(join(entry.work_tree, stateFile(entry.id)))) {
    const there = entry.work_tree === repo.root ? [] : [`cd ${quote(entry.work_tree)}`];
    return entry.verdict
      ? {
          fix: 'The session is halted. This shows the way on:',
          commands: [...there, `cat ${exitReasonFile(entry.id)}`],
        }
      : { fix: 'Finish the session:', commands: [...there, `${cli} next`] };
  }
  const scope = entry.receipt ? ' --scope delta-only' : '';
  // A plan is often deleted once its work is done, and then the session's copy serves.
  const plan = [entry.plan, sessionFile(entry.id, 'plan.md')].find((path) => existsSync(join(repo.root, path)));
  const attest = `${cli} start ${quotePath(plan ?? entry.plan)} --mode attestation --from ${entry.id}${scope}`;
  const unlock = entry.open ? [`${cli} cancel`] : [];
  return {
    fix: 'One review of it as it stands earns the receipt. From the repository root:',
    commands: [...(await goTo(repo, outgoing)), ...unlock, attest],
  };
}

/** Names what was not accepted, and the command that would get it accepted. */
export async function refusalOf(repo: Repo, outgoing: Outgoing, entry: JournalEntry | undefined): Promise<Problem> {
  const { fix, commands } = await wayToReceipt(repo, outgoing, entry);
  return {
    code: 'not-accepted',
    message: `${outgoing.ref} at ${short(outgoing.commit)} has no receipt. ${await whatDiffers(repo, outgoing, entry)}`,
    fix,
    commands,
  };
}
