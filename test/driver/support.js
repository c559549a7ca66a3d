import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { PROJECT } from '../support/world.js';

export const STRAY = `'${process.execPath}' '${join(PROJECT, 'test/driver/stray.cjs')}'`;

/** A zombie has ended, whether or not anyone has reaped it. */
export function isRunning(pid) {
  if (!(pid > 0)) throw new Error(`${pid} is no process id.`);
  return /^[^Z]/.test(spawnSync('ps', ['-o', 'state=', '-p', String(pid)], { encoding: 'utf8' }).stdout);
}
