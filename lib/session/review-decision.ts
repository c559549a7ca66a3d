import type { Session } from '../../schemas/session.ts';
import type { Problem } from '../loop/problem.ts';
import { hasImplementer } from '../loop/rounds/archetypes.ts';
import { endReviewed } from '../loop/rounds/round.ts';
import { end } from '../loop/rounds/transitions.ts';
import type { Files } from './render.ts';
import { obtainReview, type Ready, type ReviewOptions, underReview } from './review.ts';
import { reviewResultFile, withLesson } from './round-files.ts';
import type { Turn } from './turn.ts';

/** What a stop comes to, not yet written. With `problems`, the session has already counted the bounce. */
export interface Decision {
  session: Session;
  files?: Files;
  problems?: Problem[];
  /** The content changed under the review. The stop may look at the tree once more; else `session` stands. */
  lookAgain?: true;
}

/** Has the round reviewed, and applies the review. */
export async function decideByReview(turn: Turn, ready: Ready, options: ReviewOptions): Promise<Decision> {
  const obtained = await obtainReview(turn, ready, options);
  const { reviewer_calls, calls_unanswered } = turn.session;
  const session = { ...ready.session, reviewer_calls, calls_unanswered };
  if (obtained.kind === 'review') {
    const submission = { ...ready.submission, now: new Date().toISOString() };
    const untracked_at_start = [...session.untracked_at_start, ...obtained.litter];
    const after = endReviewed({ ...underReview(session), phase: 'round', untracked_at_start }, submission, obtained);
    return withLesson(turn.repo, session, submission, {
      session: after,
      files: reviewResultFile(turn.repo, after, obtained.review),
    });
  }
  const unavailable = end(session, { reason: 'reviewer-unavailable', trigger: obtained.kind, detail: obtained.cause });
  if (obtained.kind !== 'content-changed') return { session: unavailable };
  if (hasImplementer(session.mode)) return { session: unavailable, lookAgain: true };
  return { session: end(session, { reason: 'rejected', trigger: 'content-changed' }) };
}
