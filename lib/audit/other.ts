import type { Session } from '../../schemas/session.ts';
import { describeExit } from '../loop/endings/describe.ts';
import { WHOLE_PLAN } from '../loop/plan/criteria.ts';
import { oneLine } from '../loop/text/printable.ts';
import type { OtherSession, OtherTool, ProseReading, ProseRound } from '../store/other-tool.ts';
import type { SessionFolder } from '../store/session-folder.ts';
import { type Audit, type AuditedRound, auditedRound, impasseOf } from './audited.ts';
import type { ModelReader } from './model-reader.ts';
import { blankSessionOf, type Replayed, replayRound } from './replay.ts';

export function replayReading(
  before: Session,
  { round, verdict }: Pick<ProseRound, 'round' | 'verdict'>,
  reading: ProseReading,
): Replayed {
  if (reading.kind !== 'answer') {
    const failed = reading.kind === 'failed';
    return { session: before, round: auditedRound(round, [], { verdict, reviewer_failed: failed, unread: !failed }) };
  }
  const { review, ledger, summary } = reading;
  // Prose accepts by its marker alone, whatever criteria it rates.
  const whole = { id: WHOLE_PLAN, status: verdict === 'complete' ? 'met' : 'unmet', evidence: '' } as const;
  const answer = { ...review, criteria: [...review.criteria, whole] };
  const replayed = replayRound({ ...before, findings: ledger }, round, answer, summary);
  return { ...replayed, round: { ...replayed.round, verdict } };
}

/** Ends each round of another tool's session by our rules. */
export async function auditOther(
  folder: SessionFolder,
  tool: OtherTool,
  other: OtherSession,
  reader?: ModelReader,
): Promise<Audit> {
  const { dir, notes } = folder;
  let session = blankSessionOf(folder, other.plan);
  let hasStalled = false;
  const rounds: AuditedRound[] = [];
  for (const prose of other.rounds) {
    const { round, verdict, texts } = prose;
    // A review that accepts leaves no blocker, whatever else it says.
    const asked =
      reader && texts && verdict !== 'complete'
        ? await reader.read(session, { round, texts }, other.conventions)
        : null;
    if (asked?.kind === 'unusable')
      notes.push(`Patterns read round ${round}, since the model gave no usable answer. ${oneLine(asked.cause, 200)}`);
    const reading = asked && asked.kind !== 'unusable' ? asked : prose.byPatterns(session.findings);
    if (reading.kind === 'failed') notes.push(`No review took place in round ${round}. ${oneLine(reading.cause, 200)}`);
    const replayed = replayReading(session, prose, reading);
    session = replayed.session;
    rounds.push({ ...replayed.round, read_by_model: reading === asked });
    if (session.exit?.reason === 'stalled' && !hasStalled) {
      const why = describeExit(session, session.exit);
      notes.push(`rlcr-check would have halted at round ${round} as stalled. ${why}`);
      hasStalled = true;
    }
  }
  const audited = { dir, tool: tool.name, ending: other.ending, ...impasseOf(rounds), rounds, notes };
  return { audited, session, runBy: tool.title, replayed: true };
}
