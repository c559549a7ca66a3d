import type { Locus } from '../../../schemas/review.ts';
import { type AuditedRound, type AuditedSession, isOutOfLoop } from '../../audit/audited.ts';
import { oneLine } from '../../loop/text/printable.ts';
import { counted } from '../../loop/text/wording.ts';
import { badge, stateOfRound } from '../marks.ts';
import type { StoryRound } from '../story.ts';

export const NEEDS: Record<Locus, string> = {
  'in-round-fixable': 'more work',
  'requires-plan-amend': 'an amendment to the plan',
  'requires-scope-change': 'a change of scope',
  'requires-external-decision': 'a decision or an action from outside the loop',
};

export function storyRound(round: AuditedRound, { impasse_round }: AuditedSession): StoryRound {
  const review = round.reviewer_failed ? 'failed' : round.unread ? 'unreadable' : round.reviewed ? 'read' : 'none';
  return {
    round: round.round,
    outcome: round.outcome,
    review,
    blockers: round.outcome === null ? null : round.blocking,
    wasted: round.reviewed && impasse_round !== null && round.round > impasse_round,
    note: round.verdict === 'continue' ? undefined : round.verdict.toUpperCase(),
  };
}

/** What the audit found, in a sentence or two. A review that was not read may hide an impasse, so it says so. */
export function conclusionOf({ impasse_round, locus, reviews_after_impasse, rounds }: AuditedSession): string {
  if (impasse_round !== null && locus !== null) {
    const after = reviews_after_impasse > 0 ? ` ${counted(reviews_after_impasse, 'more review')} followed.` : '';
    return `Impasse at round ${impasse_round}: all that was left needed ${NEEDS[locus]}.${after}`;
  }
  if (rounds.every(({ outcome }) => outcome === null)) return 'There is no review to go by.';
  const unread = rounds.filter((round) => round.unread).length;
  return unread > 0 ? `No impasse was found, but ${counted(unread, 'review')} could not be read.` : 'No impasse.';
}

function describeRound(round: AuditedRound, session: AuditedSession): string {
  const told = storyRound(round, session);
  const { mark, word } = badge(stateOfRound(told));
  const [repeats, parked] = [round.findings.filter(({ repeat }) => repeat), round.findings.filter(isOutOfLoop)];
  const facts = [
    told.blockers !== null && counted(told.blockers, 'blocker'),
    repeats.length > 0 && `${repeats.length} repeated`,
    parked.length > 0 && `${parked.length} out of the loop's reach`,
    !round.reviewed && 'no review',
    told.note,
  ];
  return `  round ${String(round.round).padEnd(3)}${mark} ${word.padEnd(14)}${facts.filter(Boolean).join(', ')}`.trimEnd();
}

export function describeParked({ findings }: AuditedRound): string[] {
  return findings.filter(isOutOfLoop).map(({ id, locus, title }) => `  ${id} (${locus}): ${oneLine(title, 200)}`);
}

function describeSession(session: AuditedSession): string {
  const { dir, tool, ending, rounds, notes, impasse_round } = session;
  const impasse = rounds.find(({ round }) => round === impasse_round);
  return [
    `${oneLine(dir)} (${tool === 'humanize' ? 'Humanize' : tool}, ${ending === 'unknown' ? 'ending unknown' : ending})`,
    ...rounds.map((round) => describeRound(round, session)),
    `  ${conclusionOf(session)}`,
    ...(impasse ? describeParked(impasse).map((line) => `  ${line}`) : []),
    ...notes.map((note) => `  note: ${oneLine(note)}`),
  ].join('\n');
}

export function describeAudit(sessions: AuditedSession[]): string {
  const stuck = sessions.filter(({ impasse_round }) => impasse_round !== null);
  const spent = stuck.reduce((sum, { reviews_after_impasse }) => sum + reviews_after_impasse, 0);
  const total = `${counted(sessions.length, 'session')}, ${stuck.length} with an impasse, ${counted(spent, 'review')} after one.`;
  return [...sessions.map(describeSession), ...(sessions.length > 1 ? [total] : [])].join('\n\n');
}
