import { type Review, review, type Usage } from '../../schemas/review.ts';
import { describeIssue } from '../authored/data.ts';
import { flawsOf, tidyAnswer } from '../loop/findings/answer.ts';
import { oneLine } from '../loop/text/printable.ts';
import { REVIEWERS } from './callers.ts';
import { reviewByChecks } from './checks.ts';
import type { ReviewRequest } from './reviewer.ts';

export type Result = { usage?: Usage } & (
  | { kind: 'review'; review: Review }
  | { kind: 'invalid-answer' | 'outage' | 'could-not-review'; cause: string }
);

/** The whole answer must be the JSON, bare or in one fence. A verdict found among other text is no verdict. */
function parseAnswer(text: string): unknown {
  try {
    return JSON.parse(text.trim().replace(/^```(?:json)?\s*\n([\s\S]*)\n```$/, '$1'));
  } catch {
    return undefined;
  }
}

export function judgeAnswer(text: string, { session, scenarios, repo }: ReviewRequest): Result {
  const answer = parseAnswer(text);
  if (answer === undefined) {
    const cause = text.trim()
      ? `The answer is not one JSON object. It begins: ${oneLine(text.slice(0, 400), 200)}`
      : 'The answer is empty.';
    return { kind: 'invalid-answer', cause };
  }
  const excuse = review.shape.could_not_review.safeParse((answer as Partial<Review> | null)?.could_not_review).data;
  if (excuse?.trim()) return { kind: 'could-not-review', cause: excuse };
  const parsed = review.safeParse(answer, { jitless: true });
  if (!parsed.success)
    return { kind: 'invalid-answer', cause: parsed.error.issues.slice(0, 5).map(describeIssue).join('\n') };
  const tidy = tidyAnswer(parsed.data, session, repo.root);
  const flaws = flawsOf(tidy, session, scenarios);
  return flaws.length > 0 ? { kind: 'invalid-answer', cause: flaws.join('\n') } : { kind: 'review', review: tidy };
}

/** Makes one call to the session's reviewer. */
export async function ask(request: ReviewRequest): Promise<Result> {
  const { session, scenarios } = request;
  if (session.reviewer.name === 'checks') return { kind: 'review', review: reviewByChecks(session, scenarios) };
  const reply = await REVIEWERS[session.reviewer.name](request);
  return reply.kind === 'outage' ? reply : { ...judgeAnswer(reply.text, request), usage: reply.usage };
}
