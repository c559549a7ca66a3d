import type { RunView } from '../../loop/run/events.ts';
import { RunLog, throttle } from './run-log.ts';

/** A run as plain lines, for a file or a CI log. */
export function plainView(out: NodeJS.WritableStream, cwd: string): RunView {
  const [log, hasRoomFor] = [new RunLog(cwd), throttle()];
  return {
    show: (plan, event) => hasRoomFor(event) && out.write(log.entry(plan, event)),
    close: () => out.write(log.closing()),
  };
}
