import type { Finding, Session } from '../../../schemas/session.ts';
import { isUnresolved } from '../../loop/findings/locus.ts';
import { unique } from '../../loop/lists.ts';
import { withoutPass } from '../../loop/plan/criteria.ts';
import { hasImplementer } from '../../loop/rounds/archetypes.ts';
import { isWaitOverdue } from '../../loop/rounds/transitions.ts';
import { oneLine, printable } from '../../loop/text/printable.ts';
import { counted, listed } from '../../loop/text/wording.ts';
import { promptFile } from '../../store/layout.ts';
import { MARKS } from '../badges.ts';
import { standingOf } from '../content/of-session.ts';
import type { WayOn } from '../content/shape.ts';
import { criteriaOf, urgency } from '../content/state-changes.ts';
import { costOf, dollars, duration, secondsBetween, tokens } from '../figures.ts';
import { type Moment, nextActions } from './next-action.ts';
import { drawLine, type Line, lineWidth, type Part, rowsTaken, type Screen, wrapped } from './screen.ts';

const LABEL_WIDTH = 10;
/** A second way on gives up its rows rather than leave fewer than these to the findings. */
const FINDINGS_BEFORE_ALTERNATIVES = 3;

function labelled(label: string, ...parts: Part[]): Line {
  return [[label.padEnd(LABEL_WIDTH), 'faint'], ...parts];
}

/** In whole minutes, so that a watched screen stays still. */
function age(since: string, now: string): string {
  const seconds = secondsBetween(since, now);
  return seconds < 60 ? 'under a minute' : duration(seconds);
}

function headline(session: Session, { now, reviewingSince }: Moment, columns: number): Line[] {
  const { id, plan, status, exit, phase, round, last_stop_at, started_at } = session;
  const { verdict, tone, sentence } = standingOf(session);
  const place = phase === 'finalize' ? 'finalize' : `round ${round}`;
  const lastStop = last_stop_at ? `last stop ${age(last_stop_at, now)} ago` : `started ${age(started_at, now)} ago`;
  const activity = !exit && reviewingSince ? `review under way, begun ${age(reviewingSince, now)} ago` : lastStop;
  return [
    [[id, 'faint'], '  ', [oneLine(plan.title || plan.path), 'strong']],
    [
      [verdict.toUpperCase(), tone === 'plain' ? 'strong' : tone],
      `  ${exit ? `${status} in ` : ''}${place}, ${activity}`,
    ],
    ...(exit ? wrapped(sentence, columns).map((text) => [text]) : []),
  ];
}

function holdUps(session: Session, { now }: Moment): Line[] {
  const { exit, waiting, config, bounces } = session;
  if (exit) return exit.detail ? [labelled('Cause', oneLine(exit.detail))] : [];
  if (!waiting)
    return bounces.in_a_row > 0 ? [labelled('Sent back', `${counted(bounces.in_a_row, 'stop')} in a row`)] : [];
  const limit = `limit ${duration(Math.round(config.max_wait * 60))}`;
  const overdue: Part[] = isWaitOverdue(session, now) ? [['OVERDUE', 'bad'], ' '] : [];
  return [labelled('Waiting', ...overdue, `for ${age(waiting.since, now)} (${limit}): ${oneLine(waiting.reason)}`)];
}

function locks({ locks, lock_semantic, status }: Session, { breaches }: Moment): Line {
  const broken = listed(breaches.map(({ path, kind }) => `${path} ${kind}`));
  if (broken) return labelled('Locks', ['BROKEN', 'bad'], ` (${lock_semantic}): ${broken}`);
  const paths = locks.filter(({ sha256 }) => sha256 !== null).map(({ path }) => path);
  return labelled('Locks', `${status === 'closed' ? 'released' : 'intact'} (${lock_semantic}): ${listed(paths, 3)}`);
}

function settings(session: Session, moment: Moment): Line[] {
  const { mode, exit, branch, budgets, 're-acceptance': inherited } = session;
  const source = inherited?.source_session ? `, from ${inherited.source_session}` : '';
  const spent = Object.entries(budgets).map(([name, { used, limit }]) => `${name} ${used}/${limit}`);
  const { reviewer_calls, usage } = costOf(session);
  const cost = [
    ...(typeof usage?.cost_usd === 'number' ? [dollars(usage.cost_usd)] : []),
    `${counted(reviewer_calls, 'call')} to the ${session.reviewer.name} reviewer`,
    ...(usage ? [tokens(usage)] : []),
  ];
  return [
    labelled('Mode', `${mode} on ${branch ?? 'a detached HEAD'}${source}`),
    ...(!exit && hasImplementer(mode) ? [labelled('Prompt', promptFile(session))] : []),
    locks(session, moment),
    labelled('Budgets', spent.join(', ')),
    labelled('Cost', cost.join(', ')),
  ];
}

/** The latest rounds that fit, and a count of every outcome that doubles as the key. */
function strip({ rounds }: Session, columns: number): Line[] {
  if (rounds.length === 0) return [labelled('Rounds', 'none has ended yet')];
  const room = Math.max(1, columns - LABEL_WIDTH - '999-999 '.length);
  const shown = rounds.slice(-room);
  const space = shown.length * 2 <= room ? ' ' : '';
  const range = unique([shown[0]?.round, shown.at(-1)?.round]).join('-');
  const outcomes = rounds.map(({ outcome }) => outcome);
  const key = unique(outcomes).flatMap((outcome): Part[] => [
    [MARKS[outcome], outcome],
    [` ${outcome} (${outcomes.filter((other) => other === outcome).length})  `, 'faint'],
  ]);
  const marks = labelled('Rounds', `${range} `, ...shown.map(({ outcome }): Part => [MARKS[outcome] + space, outcome]));
  const together = [...marks, '  ', ...key];
  return lineWidth(together) <= columns ? [together] : [marks, labelled('', ...key)];
}

function evidence(session: Session): Line[] {
  const criteria = criteriaOf(session);
  const wanting = (['unmet', 'partial', 'waived', 'unjudged'] as const).flatMap((state): Part[] => {
    const ids = criteria.filter(({ status }) => status === state).map(({ id }) => id);
    return ids.length > 0 ? ['; ', [state, state], ` ${listed(ids, 3)}`] : [];
  });
  const met = criteria.filter(({ status }) => status === 'met').length;
  const lines = [labelled('Criteria', `${met} of ${criteria.length} met`, ...wanting)];
  if (session.scenarios.length === 0) return lines;
  const passes = session.scenarios.filter(({ result }) => result === 'pass');
  const carried = passes.filter((row) => row.carried).length;
  const failing = listed(
    withoutPass(session).map(({ id, result }) => `${id} (${result})`),
    3,
  );
  const tally = `${passes.length} of ${session.scenarios.length} pass, ${carried} carried`;
  return [...lines, labelled('Scenarios', tally, failing && `; wanting: ${failing}`)];
}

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
  const overview = [
    ...headline(session, moment, screen.columns),
    [],
    ...holdUps(session, moment),
    ...settings(session, moment),
    ...strip(session, screen.columns),
    ...evidence(session),
  ];
  const [usual, other] = nextActions(session, moment).map((way, at) =>
    drawAction(way, at === 0 ? 'Next: ' : '', screen),
  );
  const tallyAndBlank = 2;
  const room = screen.rows - overview.length - tallyAndBlank - (usual?.rows ?? 0);
  const wanted = Math.min(session.findings.filter(isUnresolved).length, FINDINGS_BEFORE_ALTERNATIVES);
  const alternative = other && room - other.rows >= wanted ? other : { text: [], rows: 0 };
  const lines = [...overview, ...findings(session, room - alternative.rows), []];
  return [...lines.map((line) => drawLine(line, screen)), ...(usual?.text ?? []), ...alternative.text].join('\n');
}
