import type { Session } from '../../schemas/session.ts';
import { parseFinalizeSummary } from '../authored/paperwork/parse.ts';
import { changedPaths, contentDigest, sha256 } from '../git/content.ts';
import type { Repo } from '../git/repo.ts';
import { readWorkTree, type WorkTree } from '../git/work-tree.ts';
import { checkUntouched } from '../loop/findings/blocked.ts';
import { checkFinalize, isUnwritten } from '../loop/paperwork/checks.ts';
import type { Account, BlockedBlock, Summary } from '../loop/paperwork/forms.ts';
import type { Problem } from '../loop/problem.ts';
import { hasImplementer } from '../loop/rounds/archetypes.ts';
import { earnsReview, type Submission } from '../loop/rounds/round.ts';
import { isWaitOverdue } from '../loop/rounds/transitions.ts';
import { finalizeFile } from '../store/layout.ts';
import { checkLocks } from '../store/locks.ts';
import { readChecked, readContract, readSummary } from '../store/paperwork.ts';
import { realign } from './inheritance.ts';
import { checkBranch, checkClean } from './tree-checks.ts';

/** What a stop would do now. `session` has followed any rebase since the last one. */
export type Inspection = { session: Session } & (
  | { action: 'wait'; reason: string }
  | { action: 'bounce'; problems: Problem[]; fingerprint: string }
  | { action: 'halt-blocked'; submission: Submission; block: BlockedBlock }
  | { action: 'count-unchanged' | 'complete' | 'void'; submission: Submission }
  | { action: 'review'; submission: Submission; account: Account; tree: WorkTree }
);

interface Paperwork {
  account: Account;
  summary: Summary | null;
  problems: Problem[];
  waiting: string | null;
  unwritten: boolean;
}

const NO_PAPERWORK: Paperwork = {
  account: { contract: '', summary: '' },
  summary: null,
  problems: [],
  waiting: null,
  unwritten: false,
};

function roundPaperwork({ root }: Repo, session: Session): Paperwork {
  const [contract, { form: summary, text, problems }] = [readContract(root, session), readSummary(root, session)];
  return {
    account: { contract: contract.text, summary: text },
    summary,
    problems: [...contract.problems, ...problems],
    waiting: summary?.waiting ?? null,
    unwritten: summary !== null && isUnwritten(summary),
  };
}

async function finalizePaperwork(repo: Repo, session: Session, head: string): Promise<Paperwork> {
  const changed = await changedPaths(repo, session.last_review?.head ?? session.base, head);
  const { form, text, problems } = readChecked(
    repo.root,
    finalizeFile(session.id, 'summary'),
    parseFinalizeSummary,
    (summary) => checkFinalize(summary, session, changed),
  );
  return {
    account: { contract: '', summary: text },
    summary: null,
    problems,
    waiting: form?.waiting ?? null,
    unwritten: !form?.outcome,
  };
}

function readPaperwork(repo: Repo, session: Session, head: string): Paperwork | Promise<Paperwork> {
  if (!hasImplementer(session.mode)) return NO_PAPERWORK;
  return session.phase === 'finalize' ? finalizePaperwork(repo, session, head) : roundPaperwork(repo, session);
}

async function recordedEvidence(repo: Repo, { plan, branch }: Session): Promise<string> {
  if (plan.scenarios.every(({ run }) => run)) return '';
  return (await import('../qa/recorded.ts')).recordedFingerprint({ repo, plan, branch });
}

function overdueWait({ config }: Session): Problem {
  return {
    code: 'wait-overdue',
    message: `The wait has gone past its limit of ${config.max_wait} minutes.`,
    fix: 'Stop waiting: remove any "Waiting:" line and finish the round, or write a blocked block.',
  };
}

/** Steps 2 to 4 of a stop, and no write. `background` is work that the host says is still running. */
export async function inspect(repo: Repo, stored: Session, background: string | null = null): Promise<Inspection> {
  const now = new Date().toISOString();
  const [tree, breaches] = await Promise.all([readWorkTree(repo), checkLocks(repo, stored, { place: 'work tree' })]);
  const head = tree.head ?? stored.head;
  const wrongBranch = checkBranch(tree, stored);
  const [session, content] = await Promise.all([
    wrongBranch.length > 0 ? stored : realign(repo, stored, head),
    contentDigest(repo, head),
  ]);
  const { account, summary, waiting, unwritten, ...paperwork } = await readPaperwork(repo, session, head);

  const reason = waiting ?? (unwritten ? background : null);
  if (reason !== null && !isWaitOverdue(session, now)) return { session, action: 'wait', reason };

  const submission: Submission = { head, content, recorded: await recordedEvidence(repo, session), summary, now };
  const problems = [
    ...(reason === null ? [] : [overdueWait(session)]),
    ...breaches,
    ...wrongBranch,
    ...checkClean(tree, session, breaches),
    ...paperwork.problems,
  ];
  if (
    !hasImplementer(session.mode) &&
    (problems.length > 0 || content !== (await contentDigest(repo, stored.start_head)))
  ) {
    return { session, action: 'void', submission };
  }
  const block = summary?.blocked;
  if (summary && block && !session.bounces.nudged) problems.push(...checkUntouched(block, summary, session));
  if (problems.length > 0) {
    return { session, action: 'bounce', problems, fingerprint: sha256(JSON.stringify([head, account, problems])) };
  }
  if (block) return { session, action: 'halt-blocked', submission, block };
  if (session.phase === 'finalize' && content === session.last_review?.content)
    return { session, action: 'complete', submission };
  if (!earnsReview(session, submission)) return { session, action: 'count-unchanged', submission };
  return { session, action: 'review', submission, account, tree };
}
