import type { Finding, Session } from '../../../schemas/session.ts';
import { isUnresolved } from '../../loop/findings/locus.ts';
import { oneLine, printable } from '../../loop/text/printable.ts';
import { counted } from '../../loop/text/wording.ts';
import type { WayOn } from '../content/shape.ts';
import { urgency } from '../content/urgency.ts';
import type { Moment } from '../moment.ts';
import { nextActions } from './next-action.ts';
import { labelled, overviewOf } from './overview.ts';
import { drawLine, type Line, rowsTaken, type Screen, wrapped } from './screen.ts';

/** Another way on gives up its rows rather than leave fewer than these to the findings. */
const FINDINGS_BEFORE_ALTERNATIVES = 3;

function ageInRounds({ opened }: Finding, { rounds }: Session): string {
  if (opened === null) return 'inherited';
  const since = rounds.filter(({ round }) => round > opened).length;
  return since === 0 ? 'new' : counted(since, 'round');
}

function findingRows(findings: Finding[], session: Session): Line[] {
  const cells = findings.map((finding) => [
    finding.id,
    finding.status,
    finding.severity,
    ageInRounds(finding, session),
  ]);
  const cell = (row: number, column: number): string =>
    `${cells[row]?.[column]}`.padEnd(Math.max(...cells.map((texts) => texts[column]?.length ?? 0)) + 2);
  return findings.map(({ status, title }, row) => [
    `  ${cell(row, 0)}`,
    [cell(row, 1), status],
    cell(row, 2),
    [cell(row, 3), 'faint'],
    oneLine(title),
  ]);
}

/** A tally, then the most pressing findings in at most `room` rows. */
function findings(session: Session, room: number): Line[] {
  const rank = (finding: Finding): number => urgency(finding, finding.status === 'parked');
  const unresolved = session.findings.filter(isUnresolved).sort((one, other) => rank(other) - rank(one));
  const parked = unresolved.filter(({ status }) => status === 'parked').length;
  const closed = session.findings.length - unresolved.length;
  const shown = unresolved.slice(0, Math.max(0, room));
  const rest = shown.length < unresolved.length ? `; room to show ${shown.length}` : '';
  const tally = `${parked} parked, ${unresolved.length - parked} open, ${closed} closed${rest}`;
  return [labelled('Findings', session.findings.length > 0 ? tally : 'none'), ...findingRows(shown, session)];
}

/** Commands are never cut short, so their block knows how many rows the terminal will give it. */
function drawAction({ advice, commands }: WayOn, lead: string, screen: Screen): { text: string[]; rows: number } {
  const said = wrapped(`${lead}${oneLine(advice)}:`, screen.columns).map((text) =>
    drawLine([[text, 'strong']], screen),
  );
  const typed = commands.map((command) => `  ${printable(command)}`);
  return { text: [...said, ...typed], rows: said.length + rowsTaken(typed.join('\n'), screen.columns) };
}

/** One screen, however long the session: findings take the rows that all the rest leaves. */
export function formatStatus(session: Session, moment: Moment, screen: Screen): string {
  const overview = overviewOf(session, moment, screen.columns);
  const tallyAndBlank = 2;
  const wanted = Math.min(session.findings.filter(isUnresolved).length, FINDINGS_BEFORE_ALTERNATIVES);
  let room = screen.rows - overview.length - tallyAndBlank;
  const ways = nextActions(session, moment).flatMap((way, at) => {
    const { text, rows } = drawAction(way, at === 0 ? 'Next: ' : '', screen);
    if (at > 0 && room - rows < wanted) return [];
    room -= rows;
    return text;
  });
  const lines = [...overview, ...findings(session, room), []];
  return [...lines.map((line) => drawLine(line, screen)), ...ways].join('\n');
}
