import { homedir } from 'node:os';
import { join } from 'node:path';
import { sha256 } from '../git/content.ts';
import { readBytes, write } from './files.ts';

/** In the user's cache, since `audit` needs no repository and never writes to a session's folder. */
export function readingsDir(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'rlcr-check', 'readings');
}

function fileOf(question: object): string {
  return `${sha256(JSON.stringify(question))}.json`;
}

/** What a model answered when it was last asked exactly this. */
export function cachedReading(question: object): string | null {
  return readBytes(readingsDir(), fileOf(question))?.toString() ?? null;
}

export function cacheReading(question: object, answer: string): void {
  write(readingsDir(), fileOf(question), answer, 0o600);
}
