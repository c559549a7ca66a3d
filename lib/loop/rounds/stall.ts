import type { Exit, Finding, RoundRecord, Session } from '../../../schemas/session.ts';
import { closes, fixableBlockers } from '../findings/ledger.ts';
import { idsOf } from '../lists.ts';

/** Each rule counts something explicit. Whether the number of findings rises or falls says nothing. */
export const STALL_LIMITS = { stalledRounds: 3, failedFixes: 3, idleReviews: 8 } as const;

type Stall = Pick<Exit, 'trigger' | 'findings'>;

/** The first stall rule that is within `margin` steps of its limit. */
function stallWithin(margin: number, session: Session): Stall | null {
  const fixable = fixableBlockers(session.findings);
  const failing = fixable.filter(({ failed_fixes }) => failed_fixes >= STALL_LIMITS.failedFixes - margin);
  if (failing.length > 0) return { trigger: 'failed-fixes', findings: idsOf(failing) };
  if (session.stalled_rounds >= STALL_LIMITS.stalledRounds - margin) {
    return { trigger: 'stalled-rounds', findings: idsOf(fixable) };
  }
  const idle = fixable.filter(({ idle_reviews }) => idle_reviews >= STALL_LIMITS.idleReviews - margin);
  return idle.length > 0 ? { trigger: 'idle-reviews', findings: idsOf(idle) } : null;
}

/** Reviews that reverse each other: the work is back at an earlier content, and what that earned is raised anew. */
function oscillation({ rounds, findings }: Session): Stall | null {
  const [last, previous, beforeThat] = rounds.filter(({ reviewed }) => reviewed).reverse();
  if (!last || last !== rounds.at(-1) || last.content !== beforeThat?.content || last.content === previous?.content)
    return null;
  const reopened = idsOf(fixableBlockers(findings)).filter((id) => last.opened.includes(id));
  const undone = previous?.opened.some((id) => closes(last.rulings[id]));
  return undone && reopened.length > 0 ? { trigger: 'oscillation', findings: reopened } : null;
}

export function stallOf(session: Session): Stall | null {
  return stallWithin(0, session) ?? oscillation(session);
}

/** The stall that one more round like the last would end in. templates/round-change-approach.md words each. */
export function loomingStall(session: Session): Stall | null {
  return stallWithin(1, session);
}

interface Reviewed {
  rulings: RoundRecord['rulings'];
  claimedFixed: string[];
  metNewCriterion: boolean;
}

/** Counts a review against each fixable blocker that it leaves open. Other findings closing resets nothing. */
export function countAgainst(findings: Finding[], { rulings, claimedFixed, metNewCriterion }: Reviewed): Finding[] {
  const fixable = new Set(fixableBlockers(findings));
  return findings.map((finding) => {
    if (!fixable.has(finding)) return finding;
    const failed = claimedFixed.includes(finding.id) && rulings[finding.id] === 'not-fixed';
    return {
      ...finding,
      failed_fixes: finding.failed_fixes + Number(failed),
      idle_reviews: metNewCriterion ? 0 : finding.idle_reviews + 1,
    };
  });
}
