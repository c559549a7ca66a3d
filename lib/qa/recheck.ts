import type { ScenarioRow } from '../../schemas/session.ts';
import { type RunOptions, runQa } from './run.ts';
import { rowsOf } from './scenarios/summary.ts';
import type { Request } from './subject.ts';

export type { Subject } from './subject.ts';
export type Recheck = Request & RunOptions;

const DIRTY = 'Captured with tracked files modified, so it does not count.';

/** The scenarios' results at this head, for a round's review. The round has checked that the plan on disk is the locked one. */
export async function recheck(request: Recheck): Promise<ScenarioRow[]> {
  const receipt = await runQa({ ...request, lockedPlan: request.plan.path }, request);
  return rowsOf(receipt).map(({ reason, dirty, ...row }) => {
    if (dirty) return { ...row, result: 'missing', carried: false, head: null, evidence: `${DIRTY}\n${row.evidence}` };
    return row.result === 'missing' ? { ...row, evidence: `No result counts: ${reason}.` } : row;
  });
}
