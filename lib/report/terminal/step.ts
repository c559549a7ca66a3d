import type { Session } from '../../../schemas/session.ts';
import { describeExit } from '../../loop/endings/describe.ts';
import { motivating, recoveryOf } from '../../loop/endings/recovery.ts';
import { oneLine, printable } from '../../loop/text/printable.ts';
import { cliCommand } from '../../process/installation.ts';
import type { Step } from '../../session/advance.ts';
import { readText } from '../../store/files.ts';
import { exitReasonFile, promptFile } from '../../store/layout.ts';
import { receiptFile } from '../../store/receipts.ts';
import { formatProblems } from './problems.ts';

const FINDINGS_SHOWN = 10;

function block(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? ['', heading, ...lines.map((line) => `  ${line}`)] : [];
}

/** How a session ended and the way on, in a screen or less. */
export function describeEnding(root: string, session: Session): string {
  const { id, exit } = session;
  if (!exit) return `Session ${id} is active in round ${session.round}.`;
  const sentence = describeExit(session, exit);
  if (exit.reason === 'complete') return `${sentence} This content may now be pushed.\nReceipt: ${receiptFile(id)}`;
  const { commands, waive, resolution } = recoveryOf(session, exit, cliCommand(root));
  const findings = motivating(session).map(
    (finding) => `${finding.id} (${finding.locus}): ${oneLine(finding.title, 200)}`,
  );
  const lines = [
    `Session ${id} ${session.status === 'halted' ? 'halted' : 'ended'}: ${exit.reason}. ${sentence}`,
    ...block('Cause:', exit.detail ? exit.detail.split('\n').map((line) => `| ${line}`) : []),
    ...block('Findings:', findings.slice(0, FINDINGS_SHOWN)),
    ...block(
      `The way on (${resolution})${resolution === 'decide-and-resume' ? ', once you have acted on it' : ''}:`,
      commands,
    ),
    ...block('Or, to accept the work without it:', session.status === 'halted' ? waive : []),
    '',
    `In full: ${exitReasonFile(id)}`,
  ];
  return printable(lines.join('\n'));
}

export function readPrompt(root: string, session: Session): string {
  return printable(readText(root, promptFile(session)) ?? '').trimEnd();
}

/** What a stop did, for whoever stopped: a person at `next`, or an agent through its hook. */
export function describeStep(root: string, step: Step): string {
  switch (step.kind) {
    case 'no-session':
      return 'No session is open here.';
    case 'busy':
      return `Another stop is ending this round. "${cliCommand(root)} status" shows how it went.`;
    case 'foreign':
      return `Session ${step.session.id} belongs to another chat. To take it over, run here: ${cliCommand(root)} resume`;
    case 'waiting':
      return `Round ${step.session.round} is waiting, and nothing was counted: ${oneLine(step.session.waiting?.reason ?? '')}`;
    case 'bounced':
      return `Not reviewed, and nothing was spent. Mend these, then stop again:\n\n${formatProblems(step.problems)}`;
    case 'opened':
      return readPrompt(root, step.session);
    case 'inactive':
      return describeEnding(root, step.session);
    case 'ended':
      return [describeEnding(root, step.session), step.warning].filter(Boolean).join('\n');
  }
}
