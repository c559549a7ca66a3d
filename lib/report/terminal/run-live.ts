import type { WriteStream } from 'node:tty';
import type { RunEvent, RunView } from '../../loop/run/events.ts';
import { duration } from '../figures.ts';
import { painted, unpainted } from './colour.ts';
import { asActivity, describeWait, RunLog, stageOf } from './run-log.ts';
import { drawLine, type Line } from './screen.ts';

const FRAME_MS = 250;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
/** A line that is cut at the edge takes one row, whatever the terminal makes of a character's width. */
const [NO_WRAP, WRAP] = ['\u001b[?7l', '\u001b[?7h'];

/** What one plan is doing. */
interface Doing {
  stage: string;
  what: string;
  detail: string;
  since: number;
  until?: string;
}

/** Null once the plan has ended. */
function after(doing: Doing | undefined, event: RunEvent): Doing | null | undefined {
  const begun = { stage: doing?.stage ?? 'Starting', detail: '', since: Date.now() };
  switch (event.event) {
    case 'session':
      return { ...begun, stage: stageOf(event.session), what: 'Reading the repository' };
    case 'agent':
      return { ...begun, stage: stageOf(event.session), what: `${event.agent} is at work` };
    case 'activity':
      return doing && { ...doing, detail: event.text };
    case 'checking':
      return { ...begun, what: event.message };
    case 'wait':
      return { ...begun, what: '', detail: event.message, until: event.until };
    case 'end':
    case 'error':
    case 'unfinished':
      return null;
    default:
      return doing;
  }
}

function linesOf(label: string, { stage, what, detail, since, until }: Doing): Line[] {
  const spinner = SPINNER.charAt(Math.floor(Date.now() / FRAME_MS) % SPINNER.length);
  const now = until ? describeWait(until) : `${what} (${duration(Math.round((Date.now() - since) / 1000))})`;
  return [
    [`${spinner} ${label}`, [stage, 'strong'], '  ', until ? [now, 'warn'] : now],
    [[`  ${asActivity(detail)}`, 'faint']],
  ];
}

/** A run on a terminal: the log scrolls, and under it stands what each plan is doing now. */
export function liveView(out: WriteStream, cwd: string): RunView {
  const log = new RunLog(cwd);
  const paint = out.hasColors() ? painted : unpainted;
  const doings = new Map<string, Doing>();
  let rowsDrawn = 0;

  function draw(entry = ''): void {
    const screen = { columns: out.columns || 80, rows: out.rows || 24, paint };
    const plans = [...doings].flatMap(([plan, doing]) => linesOf(log.hasSeveralPlans ? `${plan}  ` : '', doing));
    const footer: Line = [`This run: ${log.totals}`, ['  Ctrl-C ends it, and loses nothing.', 'faint']];
    // Rows that scroll off the top could not be wiped.
    const lines = plans.length > 0 ? [[], ...plans, footer].slice(-Math.max(1, screen.rows - 1)) : [];
    const wipe = rowsDrawn > 0 ? `\r\u001b[${rowsDrawn}A\u001b[J` : '';
    const block = lines.map((line) => `${drawLine(line, screen)}\n`).join('');
    out.write(wipe + entry + (block && NO_WRAP + block + WRAP));
    rowsDrawn = lines.length;
  }

  const frames = setInterval(draw, FRAME_MS);
  return {
    show(plan, event) {
      const doing = plan === null ? undefined : after(doings.get(plan), event);
      if (plan !== null && doing) doings.set(plan, doing);
      else if (plan !== null) doings.delete(plan);
      const entry = event.event === 'activity' || event.event === 'checking' ? '' : log.entry(plan, event);
      if (entry) draw(entry);
    },
    close() {
      clearInterval(frames);
      doings.clear();
      draw(log.closing());
    },
  };
}
