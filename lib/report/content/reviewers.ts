import type { ReviewedBy } from '../../../schemas/reviewer.ts';
import type { Session } from '../../../schemas/session.ts';
import { counted } from '../../loop/text/wording.ts';

export function nameOf({ name, model }: { name: string; model?: string | null }): string {
  return model ? `${name} (${model})` : name;
}

/** Who judged one round: `codex`, `claude as fallback`, `codex, then claude to confirm`. */
export function reviewedBy(reviewers: ReviewedBy[]): string {
  const roles = { first: '', fallback: ' as fallback', confirm: ' to confirm' };
  return reviewers.map((reviewer) => `${nameOf(reviewer)}${roles[reviewer.role]}`).join(', then ');
}

/** The reviewers beside the first, and what each has done: `fallback claude, 2 rounds`. */
export function otherReviewers({ reviewer, rounds }: Session): string[] {
  return (['fallback', 'confirm'] as const).flatMap((role) => {
    const settings = reviewer[role];
    if (!settings) return [];
    const judged = rounds.filter(({ reviewers }) => reviewers.some((one) => one.role === role)).length;
    return `${role} ${nameOf(settings)}, ${judged === 0 ? 'not used' : `used in ${counted(judged, 'round')}`}`;
  });
}
