import { join } from 'node:path';
import type { Lock } from '../../schemas/session.ts';
import { readIfThere } from '../agents/common.ts';
import { differsByTicksOnly } from '../authored/plan/ticks.ts';
import { applyEdit, type Edit } from './edits.ts';

/** Whether an edit leaves a locked plan as it was locked, but for its ticks. */
export function onlyTicks(root: string, lock: Lock, edit: Edit): boolean {
  const after = applyEdit(readIfThere(join(root, lock.path)), edit);
  return after !== null && differsByTicksOnly(lock, after);
}
