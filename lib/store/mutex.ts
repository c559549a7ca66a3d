import { mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../loop/problem.ts';
import { ifPresent } from './files.ts';

export type Release = () => void;

const PATIENCE_MS = 10_000;
const RETRY_MS = 20;

/** A process id, with its start time where the system tells it, so that a reused id is not taken for the holder. */
function identify(pid: number): string | null {
  const stat = ifPresent(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  if (stat !== null) {
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fields[0] === 'Z' ? null : `${pid}@${fields[19]}`;
  }
  try {
    process.kill(pid, 0);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EPERM') return null;
  }
  return String(pid);
}

function isAlive(holder: string): boolean {
  return identify(Number.parseInt(holder, 10)) === holder;
}

export function isHeld(path: string): boolean {
  const holder = ifPresent(() => readlinkSync(path));
  return holder !== null && isAlive(holder);
}

/**
 * Takes the mutex, or gives null while a live process holds it. A dead holder's is taken at once.
 * It is a symbolic link to the holder's name, since making one is atomic and carries its content.
 */
export function tryAcquire(path: string): Release | null {
  mkdirSync(dirname(path), { recursive: true });
  try {
    symlinkSync(identify(process.pid) ?? '', path);
    return () => rmSync(path, { force: true });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  }
  const holder = ifPresent(() => readlinkSync(path));
  if (holder !== null) {
    if (isAlive(holder)) return null;
    // Two processes may both see the dead holder. Only one at a time may clear it, and only if it is still there.
    const releaseClearing = tryAcquire(`${path}.clearing`);
    if (!releaseClearing) return null;
    if (ifPresent(() => readlinkSync(path)) === holder) rmSync(path);
    releaseClearing();
  }
  return tryAcquire(path);
}

/** Runs a short piece of work under the mutex, waiting its turn. */
export async function exclusively<Value>(path: string, work: () => Value | Promise<Value>): Promise<Value> {
  for (let waited = 0; waited < PATIENCE_MS; waited += RETRY_MS) {
    const release = tryAcquire(path);
    if (release) {
      try {
        return await work();
      } finally {
        release();
      }
    }
    await sleep(RETRY_MS);
  }
  throw new Refusal({
    code: 'busy',
    file: path,
    message: `Another rlcr-check has been writing for over ${PATIENCE_MS / 1000} seconds.`,
    fix: 'Try again when it has finished, or end it. The link names its process id.',
  });
}
