import type { Usage } from '../../schemas/review.ts';
import { flawsOf, tidyAnswer } from '../loop/findings/answer.ts';
import { callReviewer } from './callers.ts';
import { reviewByChecks } from './checks.ts';
import { type Reading, readReply } from './reply.ts';
import type { Outage, ReviewRequest } from './reviewer.ts';

export type Result = (Reading | Outage) & { usage?: Usage };

/** Reads a reply, and holds its answer against the session. */
export function judgeAnswer(text: string, { session, scenarios, repo }: ReviewRequest): Reading {
  const read = readReply(text);
  if (read.kind !== 'review') return read;
  const review = tidyAnswer(read.review, session, repo.root);
  const flaws = flawsOf(review, session, scenarios);
  return flaws.length > 0 ? { kind: 'invalid-answer', cause: flaws.join('\n') } : { kind: 'review', review };
}

/** Makes one call to the session's reviewer. */
export async function ask(request: ReviewRequest): Promise<Result> {
  const { session, scenarios } = request;
  if (session.reviewer.name === 'checks') return { kind: 'review', review: reviewByChecks(session, scenarios) };
  const reply = await callReviewer(request);
  return reply.kind === 'outage' ? reply : { ...judgeAnswer(reply.text, request), usage: reply.usage };
}
