import { join } from 'node:path';
import type { QaLine, QaReceipt } from '../../../schemas/qa.ts';
import { TEMPLATES_DIR } from '../../store/layout.ts';
import { writeQaReceipt } from '../../store/qa/receipt.ts';
import { templates } from '../../store/templates.ts';
import type { Request } from '../subject.ts';
import type { Case } from './cases.ts';
import { coverageOf, outcomeOf, rowsOf } from './summary.ts';

export function lineOf({ id, scenario, covers, suite }: Case, holds: boolean, reason: string): QaLine {
  return { id, scenario, covers, suite: suite !== undefined, holds, reason };
}

/** Replaces the receipt of this plan and branch. The caller holds the mutex. */
export function saveReceipt(
  { repo, plan, branch, head }: Request,
  parts: Pick<QaReceipt, 'full_run_reason' | 'recorded' | 'lines' | 'captures'>,
): QaReceipt {
  const rows = rowsOf({ head, ...parts });
  const receipt: QaReceipt = { schema: 1, plan: plan.path, branch, head, outcome: outcomeOf(rows), ...parts };
  const coverage = Object.entries(coverageOf(plan.criteria, rows)).map(([id, state]) => ({ id, state }));
  const prose = templates(join(repo.root, TEMPLATES_DIR))('qa-receipt.md', { receipt, rows, coverage });
  writeQaReceipt(repo.root, receipt, prose);
  return receipt;
}
