import { type Audit, type AuditedRound, type AuditedSession, isOutOfLoop } from '../../audit/audited.ts';
import { oneLine } from '../../loop/text/printable.ts';
import { counted } from '../../loop/text/wording.ts';
import { badge, stateOfRound } from '../badges.ts';
import { conclusionOf, reportRound } from '../content/of-audit.ts';
import { spending } from '../figures.ts';
import type { ReaderReport } from '../json/audit.ts';

function describeRound(round: AuditedRound, session: AuditedSession): string {
  const told = reportRound(round, session);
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
  return findings.filter(isOutOfLoop).map(({ id, locus, title }) => `${id} (${locus}): ${oneLine(title, 200)}`);
}

function describeSession({ audited: session, runBy }: Audit): string {
  const { dir, ending, rounds, notes, impasse_round } = session;
  const impasse = rounds.find(({ round }) => round === impasse_round);
  return [
    `${oneLine(dir)} (${runBy}, ${ending === 'unknown' ? 'ending unknown' : ending})`,
    ...rounds.map((round) => describeRound(round, session)),
    `  ${conclusionOf(session)}`,
    ...(impasse ? describeParked(impasse).map((line) => `    ${line}`) : []),
    ...notes.map((note) => `  note: ${oneLine(note)}`),
  ].join('\n');
}

export function describeAudit(audits: Audit[]): string {
  const sessions = audits.map(({ audited }) => audited);
  const stuck = sessions.filter(({ impasse_round }) => impasse_round !== null);
  const spent = stuck.reduce((sum, { reviews_after_impasse }) => sum + reviews_after_impasse, 0);
  const total = `${counted(sessions.length, 'session')}, ${stuck.length} with an impasse, ${counted(spent, 'review')} after one.`;
  return [...audits.map(describeSession), ...(sessions.length > 1 ? [total] : [])].join('\n\n');
}

export function describeReader({ name, calls, cached, usage, notes }: ReaderReport): string {
  const facts = [counted(calls, 'call'), `${counted(cached, 'reading')} from the cache`, ...spending(usage)];
  return [`Read by the ${name} reviewer: ${facts.join(', ')}.`, ...notes.map((note) => `note: ${oneLine(note)}`)].join(
    '\n',
  );
}
