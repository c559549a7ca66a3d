import type { ScenarioRow, Session } from '../../../schemas/session.ts';
import { contentDigest } from '../../git/content.ts';
import type { Repo } from '../../git/repo.ts';
import { readWorkTree } from '../../git/work-tree.ts';
import { idsOf, unique } from '../../loop/lists.ts';
import type { Problem } from '../../loop/problem.ts';
import { hasImplementer } from '../../loop/rounds/archetypes.ts';
import { endReviewed, wouldAccept } from '../../loop/rounds/round.ts';
import { describeRegressions, describeRewrite, regressions } from '../../loop/rounds/scenarios.ts';
import { bounce, end } from '../../loop/rounds/transitions.ts';
import { listed } from '../../loop/text/wording.ts';
import type { Recheck } from '../../qa/recheck.ts';
import { checkLocks } from '../../store/locks.ts';
import type { Inspection } from '../inspect.ts';
import type { Files } from '../render.ts';
import { reviewResultFile, withLesson } from '../round-files.ts';
import type { Turn } from '../turn.ts';
import { Calls, type ReviewOptions } from './calls.ts';
import { type NoAnswer, obtainReview } from './obtain.ts';

/** Calls are counted before they are made, so this many with no answer means that something keeps killing them. */
const UNANSWERED_CALLS = 3;

export type Ready = Extract<Inspection, { action: 'review' }>;

/** What a stop comes to, not yet written. With `problems`, the session has already counted the bounce. */
export interface Decision {
  session: Session;
  files?: Files;
  problems?: Problem[];
  /** The content changed under the review. The stop may look at the tree once more; else `session` stands. */
  lookAgain?: true;
}

interface Change {
  /** In words that can end a sentence. */
  what: string;
  /** Tracked files with uncommitted changes, where that is all that changed. */
  rewritten: string[];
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

/** How the tree differs from the one that was handed in. New untracked files are litter, and nobody's work. */
async function lookAtTree(repo: Repo, ready: Ready, { tally }: Calls): Promise<Change | null> {
  const [tree, breaches] = await Promise.all([
    readWorkTree(repo),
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

function withoutReview(session: Session, { kind, cause }: NoAnswer): Decision {
  const unavailable = end(session, { reason: 'reviewer-unavailable', trigger: kind, detail: cause });
  if (kind !== 'content-changed') return { session: unavailable };
  if (hasImplementer(session.mode)) return { session: unavailable, lookAgain: true };
  return { session: end(session, { reason: 'rejected', trigger: kind, detail: cause }) };
}

/** What the scenarios have found out, that makes a review pointless for now. */
function sendBack(session: Session, rows: ScenarioRow[], change: Change | null, head: string): Decision | null {
  if (change && change.rewritten.length > 0 && hasImplementer(session.mode)) {
    const problems = [describeRewrite(change.rewritten)];
    return { session: bounce(session, problems, `${head} rewritten`), problems };
  }
  if (change)
    return withoutReview(session, { kind: 'content-changed', cause: `While the scenarios ran, ${change.what}.` });

  const broken = regressions(session, rows);
  if (broken.length === 0) return null;
  const problems = describeRegressions(broken);
  const regressed = [...(session.bounces.regressed ?? []), ...idsOf(broken)];
  const bounced = bounce({ ...session, bounces: { ...session.bounces, regressed } }, problems, `${head} regressed`);
  // This bounce only saves a review, so it is never the one that halts the loop.
  return bounced.exit ? null : { session: bounced, problems };
}

/** Runs the scenarios, has the round reviewed, and applies the review. */
export async function decideByReview(turn: Turn, ready: Ready, options: ReviewOptions): Promise<Decision> {
  const { repo } = turn;
  const { head } = ready.submission;
  if (turn.session.calls_unanswered >= UNANSWERED_CALLS && !options.supervisor) {
    const detail = `${UNANSWERED_CALLS} calls were cut short. If the agent's hook times out first, run init --host again or lower --timeout.`;
    return { session: end(ready.session, { reason: 'reviewer-unavailable', trigger: 'interrupted', detail }) };
  }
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
