import type { Session } from '../../../schemas/session.ts';
import { hasImplementer } from '../../loop/rounds/archetypes.ts';
import { isWaitOverdue } from '../../loop/rounds/transitions.ts';
import type { WayOn } from '../content/shape.ts';
import type { Moment } from '../moment.ts';
import { waysOn } from '../ways-on.ts';

function whileActive(session: Session, { now, cli, reviewingSince, run, breaches }: Moment): WayOn[] {
  const step = (advice: string, verb: string): WayOn => ({ advice, commands: [`${cli} ${verb}`] });
  if (reviewingSince) return [step('Wait for the review. To abandon it', 'pause')];
  if (run === 'driving') return [step('A run is driving it. To stop that', 'pause')];
  if (breaches.length > 0) return [step('Restore what is locked. For the difference and the commands', 'check')];
  if (run === 'gone') return [step('The run was interrupted, and nothing is lost. To go on', 'run')];
  if (isWaitOverdue(session, now)) return [step('Look in on the agent, then end the round', 'next')];
  if (session.waiting) return [step('When the wait is over, end the round', 'next')];
  if (!hasImplementer(session.mode)) return [step('No review is running. To get the verdict', 'next')];
  return [
    step('The implementer follows the prompt, then ends the round', 'next'),
    step('Or, to have an agent work unattended to the end', 'run'),
  ];
}

/** The next action, and after it any other that would do. */
export function nextActions(session: Session, moment: Moment): WayOn[] {
  if (!session.exit) return whileActive(session, moment);
  if (session.exit.reason !== 'complete') return waysOn(session, moment.cli);
  if (moment.acceptedWork === 'changed')
    return [{ advice: `${session.branch} has changed since. Before it is pushed`, commands: [`${moment.cli} review`] }];
  const push = moment.acceptedWork === 'pushed' ? 'The accepted work is pushed' : 'Push the accepted work';
  return [{ advice: `${push}. For the pull request`, commands: [`${moment.cli} report`] }];
}
