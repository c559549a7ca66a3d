import { oneLine, printable } from '../../loop/text/printable.ts';
import { quotePath } from '../../loop/text/shell-words.ts';
import { counted, short } from '../../loop/text/wording.ts';
import type { Row } from '../../qa/scenarios/summary.ts';
import type { QaPlanReport, QaReport } from '../json/qa.ts';

/** One long id should not push every reason off the screen. */
const WIDEST_COLUMN = 48;

/** Pads every column but the last. */
function aligned(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map((cell) => oneLine(cell)));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, Math.min(row[column]?.length ?? 0, WIDEST_COLUMN)), 0),
  );
  return cells.map((row) => `  ${row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ')}`.trimEnd());
}

function sourceOf({ carried, head, dirty }: Row): string {
  if (head === null) return '-';
  if (dirty) return 'dirty';
  return carried ? `carried (@${short(head)})` : 'live';
}

function tally(rows: Row[]): string {
  const count = (test: (row: Row) => boolean): number => rows.filter(test).length;
  const parts = {
    'passed live': count(({ result, carried }) => result === 'pass' && !carried),
    carried: count(({ result, carried }) => result === 'pass' && carried),
    failed: count(({ result }) => result === 'fail'),
    blocked: count(({ result }) => result === 'blocked'),
    missing: count(({ result }) => result === 'missing'),
  };
  return Object.entries(parts)
    .flatMap(([label, number]) => (number > 0 ? `${number} ${label}` : []))
    .join(', ');
}

function evidenceOf({ id, result, evidence }: Row): string[] {
  if (result !== 'fail' && result !== 'blocked') return [];
  return ['', `${oneLine(id)}: ${result}`, printable(evidence).replace(/^/gm, '  | ')];
}

function advice({ scenarios, stale, plan }: QaReport, cli: string): string[] {
  const path = oneLine(quotePath(plan));
  return [
    stale && `HEAD has moved since. To check it: ${cli} qa run ${path}`,
    scenarios.some(({ dirty }) => dirty) &&
      'Dirty rows were captured with tracked files modified, and do not count. Commit, then run or record them again.',
    scenarios.some(({ result }) => result === 'missing') &&
      `For what is missing: ${cli} qa run ${path}, or if it is driven: ${cli} qa record ${path} --file <json>`,
  ].filter((line) => line !== false);
}

export function describeQa(report: QaReport, cli: string): string {
  const { outcome, head, scenarios, coverage, full_run_reason, plan } = report;
  if (outcome === 'NA') return `NA: ${oneLine(plan)} has no scenarios.`;
  return [
    ...(full_run_reason ? [`Full run: ${oneLine(full_run_reason)}.`] : []),
    ...aligned(
      scenarios.map((row) => [row.result, row.id, sourceOf(row), row.reason === full_run_reason ? '' : row.reason]),
    ),
    ...scenarios.flatMap(evidenceOf),
    '',
    'Coverage:',
    ...aligned(Object.entries(coverage)),
    '',
    `${outcome}${head ? ` at ${short(head)}` : ''}: ${tally(scenarios)}.`,
    ...advice(report, cli),
  ].join('\n');
}

export function describeQaPlan({ prior, head, full_run_reason, scenarios }: QaPlanReport): string {
  const running = scenarios.filter(({ action }) => action === 'run').length;
  return [
    prior?.head
      ? `Prior receipt: ${prior.outcome} at ${short(prior.head)} (${tally(prior.scenarios) || 'no scenarios'}), in ${prior.receipt}`
      : 'Prior receipt: none',
    ...(full_run_reason ? [`Full run: ${oneLine(full_run_reason)}.`] : []),
    ...aligned(
      scenarios.map(({ action, id, driven, reason }) => [
        action,
        driven ? `${id} (driven)` : id,
        reason === full_run_reason ? '' : reason,
      ]),
    ),
    `At ${short(head)}: ${running} to run and ${scenarios.length - running} to carry, of ${counted(scenarios.length, 'scenario')}.`,
  ].join('\n');
}
