import type { Exit, Session } from '../../schemas/session.ts';
import { type Recovery, recoveryOf } from '../loop/endings/recovery.ts';
import { listed } from '../loop/text/wording.ts';
import type { WayOn } from './content/shape.ts';

function adviceFor({ resolution, artifacts }: Recovery, { reason }: Exit): string {
  if (resolution === 'cancel-amend-restart') return `Amend ${listed(artifacts, 3)} and restart`;
  if (resolution === 'decide-and-resume') return 'Act on it or decide, then resume';
  if (resolution === 'restart') return 'To take the work up again';
  return reason === 'reviewer-unavailable' ? 'Mend the reviewer, then resume' : 'To go on';
}

/** What the operator can do about a session that stopped short of acceptance. The usual way comes first. */
export function waysOn(session: Session, cli: string): WayOn[] {
  const { exit } = session;
  if (!exit || exit.reason === 'complete') return [];
  const recovery = recoveryOf(session, exit, cli);
  const { resolution, artifacts, commands, waive } = recovery;
  const isPlanAlone = artifacts.every((path) => path === session.plan.path);
  const canAmend = resolution === 'cancel-amend-restart' && session.status === 'halted' && isPlanAlone;
  return [
    { advice: adviceFor(recovery, exit), commands: canAmend ? [`${cli} amend`] : commands },
    { advice: 'Or, to accept the work without it', commands: waive },
    { advice: 'Or, to amend and restart step by step', commands: canAmend ? commands : [] },
  ].filter((way) => way.commands.length > 0);
}
