import type { Audit, AuditedSession } from '../audit/audited.ts';
import { isOutOfLoop } from '../audit/audited.ts';
import { withoutRepeats } from './life.ts';
import { type Change, type FindingState, type Story, storyOf, type Tone } from './story.ts';
import { conclusionOf, storyRound } from './terminal/audit.ts';

/** A prose review gives no rulings: a finding is in it, or no longer is. */
function lifeIn({ rounds, tool }: AuditedSession, id: string): Change<FindingState>[] {
  const life = rounds
    .filter(({ outcome }) => outcome !== null)
    .map(({ round, findings, verdict }): Change<FindingState> => {
      const finding = findings.find((one) => one.id === id);
      if (finding) return { round, state: isOutOfLoop(finding) ? 'parked' : 'open' };
      return { round, state: tool === 'humanize' && verdict !== 'complete' ? 'dropped' : 'fixed' };
    });
  const standing = life.map(({ state }) => state === 'open' || state === 'parked');
  return standing.includes(true)
    ? withoutRepeats(life.slice(standing.indexOf(true), standing.lastIndexOf(true) + 2))
    : [];
}

function toneOf({ impasse_round, ending, rounds }: AuditedSession): Tone {
  if (impasse_round !== null) return 'bad';
  if (rounds.some(({ unread }) => unread) || ending === 'stopped' || ending === 'out of rounds') return 'warn';
  return ending === 'complete' ? 'good' : 'plain';
}

export function auditStory({ audited, session, replayed }: Audit): Story {
  if (!replayed) {
    // The commands of a way on would act on whichever repository the reader is in.
    const story = storyOf(session, { cli: '' });
    return { ...story, ways_on: [], notes: [...(story.notes ?? []), ...audited.notes] };
  }
  const { dir, tool, ending, impasse_round, rounds, notes } = audited;
  return {
    id: session.id,
    title: session.plan.title || dir,
    verdict: impasse_round === null ? ending : 'impasse',
    tone: toneOf(audited),
    sentence: conclusionOf(audited),
    facts: [
      { label: 'Folder', value: dir },
      { label: 'Run by', value: tool === 'humanize' ? 'Humanize' : tool },
      { label: 'Ending', value: ending },
    ],
    notes,
    rounds: rounds.map((round) => storyRound(round, audited)),
    findings: session.findings
      .map(({ id, title, severity, locus, criterion, fix_paths, detail }) => ({
        id,
        title,
        severity,
        locus,
        criterion,
        fix_paths,
        detail,
        life: lifeIn(audited, id),
      }))
      .filter(({ life }) => life.length > 0),
  };
}
