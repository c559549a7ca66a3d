import { join } from 'node:path';
import type { Repo } from '../git/repo.ts';
import { SESSIONS_DIR } from './layout.ts';
import { exclusively } from './mutex.ts';

/** Held for a whole stop, review included. */
export function stopMutex({ root }: Repo): string {
  return join(root, SESSIONS_DIR, '.stopping');
}

/** Held only while the state is being changed, so that `cancel` never waits for a review. */
export function whileWriting<Value>({ root }: Repo, work: () => Value | Promise<Value>): Promise<Value> {
  return exclusively(join(root, SESSIONS_DIR, '.writing'), work);
}
