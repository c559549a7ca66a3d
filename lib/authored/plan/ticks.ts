import { createHash } from 'node:crypto';
import type { Lock } from '../../../schemas/session.ts';
import { clearBoxes } from '../../markdown/boxes.ts';

/** The sha256 of a plan with its boxes cleared. Git converts line endings between disk and commit, so they count as LF. */
export function untickedHash(text: string): string {
  return createHash('sha256')
    .update(clearBoxes(text.replaceAll('\r\n', '\n')))
    .digest('hex');
}

/** Whether a lock lets its file become this text: it allows ticks, and nothing else differs. */
export function differsByTicksOnly(lock: Lock, text: string): boolean {
  return lock.unticked !== undefined && lock.unticked === untickedHash(text);
}
