import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Lock } from '../../schemas/session.ts';
import { POINTER_FILE } from './layout.ts';

/**
 * Names the open session, with the little that a hook needs on every tool call.
 * It is a cache of `state.md`, so reading it loads no parser and trusts nothing to it.
 */
export interface Pointer {
  schema: 1;
  id: string;
  locks: Lock[];
  owner: string | null;
}

export function readPointer(root: string): Pointer | 'absent' | 'corrupt' {
  try {
    const pointer = JSON.parse(readFileSync(join(root, POINTER_FILE), 'utf8')) as Pointer;
    return /^[\w-]+$/.test(pointer.id) && Array.isArray(pointer.locks) ? pointer : 'corrupt';
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ENOENT' ? 'absent' : 'corrupt';
  }
}
