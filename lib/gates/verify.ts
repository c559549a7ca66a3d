import type { Config } from '../../schemas/config.ts';
import { isAncestor, isShallow, mergeBase, resolveCommit } from '../git/history.ts';
import { readRefs, remoteTrunkTips } from '../git/refs.ts';
import type { Repo } from '../git/repo.ts';
import { unique } from '../loop/lists.ts';
import { type Problem, Refusal } from '../loop/problem.ts';
import { quotePath } from '../loop/text/shell-words.ts';
import { listed, short } from '../loop/text/wording.ts';
import { cliCommand } from '../process/installation.ts';
import { readConfig } from '../store/config.ts';
import { committedReceipts, receiptFile } from '../store/receipts.ts';
import { differences, findCoverage } from './coverage.ts';
import type { Verification } from './verification.ts';

/** Where the commit left the default branch or, once merged into it, its first parent. */
async function rebaseBases(repo: Repo, commit: string, { push }: Config): Promise<string[]> {
  if (!push.rebased) return [];
  const trunk = remoteTrunkTips(await readRefs(repo));
  const merged = await isAncestor(repo, commit, ...trunk);
  const base = await (merged ? resolveCommit(repo, `${commit}^`) : mergeBase(repo, commit, trunk));
  return base ? [base] : [];
}

/** Does a receipt in this commit cover its content? Reads git objects and runs nothing. */
export async function verify(repo: Repo, rev: string): Promise<Verification> {
  const commit = await resolveCommit(repo, rev);
  if (!commit) {
    throw new Refusal({
      code: 'rev-unknown',
      message: `${rev} is not a commit of this clone.`,
      fix: 'Fetch it, or name another.',
    });
  }
  const bases = await rebaseBases(repo, commit, readConfig(repo.root));
  const unreadable: Problem[] = [];
  const coverage = await findCoverage(repo, commit, bases, committedReceipts(repo, commit, unreadable));
  if (coverage) {
    return {
      covered: true,
      commit,
      match: coverage.match,
      receipt: receiptFile(coverage.receipt.session),
      paths: [],
      problems: [],
    };
  }
  const failed = { covered: false, commit, match: null };
  const { value: newest } = await committedReceipts(repo, commit).next();
  if (!newest) {
    const fix =
      'Once the work is accepted, commit its receipt: git add .rlcr/receipts && git commit -m "Add the receipt"';
    const missing = { code: 'no-receipt', message: `${short(commit)} holds no valid receipt.`, fix };
    return { ...failed, receipt: null, paths: [], problems: [missing, ...unreadable] };
  }
  const paths = unique(await differences(repo, newest, commit, bases));
  const rebaseHint = (await isShallow(repo))
    ? ' If it was only rebased, fetch the history that shows it: git fetch --unshallow.'
    : '';
  const problem: Problem = {
    code: 'not-accepted',
    file: receiptFile(newest.session),
    message: `${short(commit)} differs from the accepted ${short(newest.head)}${paths.length > 0 ? ` in ${listed(paths, 20)}` : ''}.`,
    fix: `Have this content accepted, and commit the new receipt.${rebaseHint}`,
    commands: [`${cliCommand(repo.root)} start ${quotePath(newest.plan.path)} --mode attestation`],
  };
  return { ...failed, receipt: receiptFile(newest.session), paths, problems: [problem, ...unreadable] };
}
