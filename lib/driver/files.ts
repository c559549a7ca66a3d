import type { Session } from '../../schemas/session.ts';
import { finalizeFile, roundFile, sessionFile } from '../store/layout.ts';

function stageFile({ id, phase, round }: Session, name: string): string {
  return sessionFile(id, `${phase === 'finalize' ? 'finalize' : `round-${round}`}-${name}`);
}

export function transcriptFile(session: Session): string {
  return stageFile(session, 'transcript.log');
}

/** What the round's last agent was told. */
export function runPromptFile(session: Session): string {
  return stageFile(session, 'run-prompt.md');
}

export function summaryFile(session: Session): string {
  return session.phase === 'finalize' ? finalizeFile(session.id, 'summary') : roundFile(session, 'summary');
}

export function implementerFile(id: string): string {
  return sessionFile(id, 'implementer.json');
}
