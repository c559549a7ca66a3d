import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UNDO_FILE } from './files.ts';

/** Every command calls this first. It looks without git, and loads the rest only after an `amend` was killed. */
export async function settleAmendment(from: string): Promise<string | null> {
  let root = from;
  while (!existsSync(join(root, '.git')) && root !== dirname(root)) root = dirname(root);
  return existsSync(join(root, UNDO_FILE)) ? (await import('./undo.ts')).undoAbandoned(root) : null;
}
