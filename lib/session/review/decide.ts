import type { Session } from '../../../schemas/session.ts';
import { contentDigest } from '../../git/content.ts';
import type { Repo } from '../../git/repo.ts';
import { readGitStatus } from '../../git/work-tree.ts';
import { unique } from '../../loop/lists.ts';
import { endReviewed, wouldAccept } from '../../loop/rounds/round.ts';
import type { Inspection } from '../../loop/stop/decide.ts';
import {
  haltIfCutShort,
  sendBack,
  type TreeChange,
  type Unreviewed,
  withoutReview,
} from '../../loop/stop/unreviewed.ts';
import { listed } from '../../loop/text/wording.ts';
import type { Recheck } from '../../qa/recheck.ts';
import { checkLocks } from '../../store/locks.ts';
import { withLesson } from '../lessons.ts';
import type { Files } from '../render.ts';
import type { Turn } from '../turn.ts';
import { Calls, type ReviewOptions } from './calls.ts';
import { obtainReview } from './obtain.ts';
import { reviewResultFile } from './result-file.ts';

export type Ready = Extract<Inspection, { action: 'review' }>;

/** What a stop comes to, not yet written. */
export interface Decision extends Unreviewed {
  files?: Files;
}

/** A finalize edit is reviewed as a round of its own. */
function underReview(session: Session): Session {
  return session.phase === 'finalize' ? { ...session, round: session.round + 1 } : session;
}

/** Runs the session's scenarios in one of QA's ways. QA is loaded only for a plan that has some. */
async function withQa<Rows>(
  repo: Repo,
  { session, submission }: Ready,
  calls: Calls,
  work: (qa: typeof import('../../qa/recheck.ts'), request: Recheck) => Promise<Rows>,
): Promise<Rows | null> {
  const { plan, config, branch } = session;
  if (plan.scenarios.length === 0) return null;
  const qa = await import('../../qa/recheck.ts');
  const full = session.scope === 'full' && session.last_review === null;
  const { onProgress } = calls.options;
  return calls.interruptibly((signal) =>
    work(qa, { repo, plan, config, branch, head: submission.head, full, signal, onProgress }),
  );
}

/** New untracked files are litter, and nobody's work. */
async function lookAtTree(repo: Repo, ready: Ready, { tally }: Calls): Promise<TreeChange | null> {
  const [tree, breaches] = await Promise.all([
    readGitStatus(repo),
    checkLocks(repo, ready.session, { place: 'work tree' }),
  ]);
  const locked = breaches.flatMap(({ file }) => file ?? []);
  const litter = tree.untracked.filter((path) => !locked.includes(path));
  tally.untracked_at_start = unique([...tally.untracked_at_start, ...litter]);
  if (breaches.length > 0) return { what: `a locked file changed: ${listed(locked)}`, rewritten: [] };
  if (tree.branch !== ready.tree.branch) return { what: 'the branch changed', rewritten: [] };
  if (tree.head !== ready.tree.head && (await contentDigest(repo, 'HEAD')) !== ready.submission.content) {
    return { what: 'a commit was made', rewritten: [] };
  }
  if (tree.modified.length === 0) return null;
  return { what: `tracked files changed: ${listed(tree.modified)}`, rewritten: tree.modified };
}

/** Runs the scenarios, has the round reviewed, and applies the review. */
export async function decideByReview(turn: Turn, ready: Ready, options: ReviewOptions): Promise<Decision> {
  const { repo } = turn;
  const { head } = ready.submission;
  const cutShort = options.supervisor ? null : haltIfCutShort(ready.session);
  if (cutShort) return cutShort;
  const calls = new Calls(turn, options);
  const current = (): Session => ({ ...ready.session, ...calls.tally });

  const scenarios = (await withQa(repo, ready, calls, (qa, request) => qa.recheck(request))) ?? [];
  const change = scenarios.length > 0 ? await lookAtTree(repo, ready, calls) : null;
  const sentBack = sendBack(current(), scenarios, change, head);
  if (sentBack) return sentBack;

  const session = underReview(ready.session);
  const obtained = await obtainReview({
    repo,
    session,
    evidence: { ...ready.account, head, scenarios },
    calls,
    changeSince: async () => (await lookAtTree(repo, ready, calls))?.what ?? null,
    accepts: (answer) => wouldAccept(session, ready.submission, answer),
    runWholeSuites: () => withQa(repo, ready, calls, (qa, request) => qa.runWholeSuites(request)),
  });
  if (obtained.kind !== 'review') return withoutReview(current(), obtained);

  const submission = { ...ready.submission, now: new Date().toISOString() };
  const reviewed = { ...obtained, usage: calls.tally.unrecorded_usage ?? null };
  const after = endReviewed({ ...underReview(current()), phase: 'round' }, submission, reviewed);
  return withLesson(repo, current(), submission, { session: after, files: reviewResultFile(repo, after, obtained) });
}
