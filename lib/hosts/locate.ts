import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type Pointer, readPointer } from '../store/pointer.ts';

/** The work tree whose open session a hook is about. */
export interface Located {
  root: string;
  /** Null when it is corrupt. */
  pointer: Pointer | null;
}

/**
 * Looks upward from where the agent is, with no call to git.
 * A submodule or a nested work tree is part of the session above it only for the chat that owns that session.
 */
export function locateSession(from: string, agent: string | null): Located | 'elsewhere' | null {
  let isNested = false;
  for (let root = resolve(from); ; root = dirname(root)) {
    if (existsSync(join(root, '.git'))) {
      const found = readPointer(root);
      if (found !== 'absent') {
        const pointer = found === 'corrupt' ? null : found;
        return !isNested || (agent !== null && agent === pointer?.owner) ? { root, pointer } : 'elsewhere';
      }
      isNested = true;
    }
    if (root === dirname(root)) return null;
  }
}
