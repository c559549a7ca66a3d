import type { Usage } from '../../../schemas/review.ts';
import type { ReviewedBy } from '../../../schemas/reviewer.ts';
import type { Session } from '../../../schemas/session.ts';

/** Null where nothing was reported. The cost is of those that gave one. */
export function totalUsage(parts: (Usage | null | undefined)[]): Usage | null {
  const reported = parts.flatMap((part) => part ?? []);
  if (reported.length === 0) return null;
  const sum = (key: keyof Usage): number => reported.reduce((total, part) => total + (part[key] ?? 0), 0);
  return {
    input_tokens: sum('input_tokens'),
    output_tokens: sum('output_tokens'),
    cost_usd: reported.some(({ cost_usd }) => cost_usd !== null) ? sum('cost_usd') : null,
  };
}

/** What every reviewer call of a session has cost, also those that ended no round. */
export function reviewerUsage({ rounds, unrecorded_usage }: Session): Usage | null {
  return totalUsage([...rounds.map(({ usage }) => usage), unrecorded_usage]);
}

/** Who gave the latest review. Empty where there is none, or it was not recorded. */
export function lastReviewers({ rounds }: Session): ReviewedBy[] {
  return rounds.findLast(({ reviewed }) => reviewed)?.reviewers ?? [];
}
