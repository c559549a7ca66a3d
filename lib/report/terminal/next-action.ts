import type { Session } from '../../../schemas/session.ts';
import type { Breach } from '../../loop/plan/locks.ts';
import { hasImplementer } from '../../loop/rounds/archetypes.ts';
import { isWaitOverdue } from '../../loop/rounds/transitions.ts';
import type { WayOn } from '../content/shape.ts';
import { waysOn } from '../ways-on.ts';

/** What is so at this moment, and not in the state file. */
export interface Moment {
  now: string;
  /** How this installation is called from a shell. */
  cli: string;
  /** When the stop that is running began, if one is. */
  reviewingSince: string | null;
  breaches: Breach[];
}

function whileActive(session: Session, { now, cli, reviewingSince, breaches }: Moment): WayOn {
  const step = (advice: string, verb: string): WayOn => ({ advice, commands: [`${cli} ${verb}`] });
  if (reviewingSince) return step('Wait for the review. To abandon it', 'pause');
  if (breaches.length > 0) return step('Restore what is locked. For the difference and the commands', 'check');
  if (isWaitOverdue(session, now)) return step('Look in on the agent, then end the round', 'next');
  if (session.waiting) return step('When the wait is over, end the round', 'next');
  if (!hasImplementer(session.mode)) return step('No review is running. To get the verdict', 'next');
  return step('The implementer follows the prompt, then ends the round', 'next');
}

/** The next action, and after it any other that would do. */
export function nextActions(session: Session, moment: Moment): WayOn[] {
  if (!session.exit) return [whileActive(session, moment)];
  if (session.exit.reason !== 'complete') return waysOn(session, moment.cli);
  return [{ advice: 'Push the accepted work. For the pull request', commands: [`${moment.cli} report`] }];
}
