import { realpathSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Lock } from '../../../schemas/session.ts';
import { UNDER_RUN } from '../../agents/roles.ts';
import { type Effect, effectsOf } from '../../hosts/effects.ts';
import { objectionToAll } from '../../hosts/guard.ts';
import { lockOn } from '../../loop/plan/locks.ts';
import { cliCommand } from '../../process/installation.ts';
import { answerHost } from '../agent-hook.ts';
import type { HookCall } from '../hook-call.ts';

/** Longer than any path that a system opens. */
const LONGEST_PATH = 4096;

/** Follows links as far as the path exists. */
function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path.length > LONGEST_PATH ? path : join(realPath(dirname(path)), basename(path));
  }
}

function fromRoot(root: string, effect: Effect): Effect {
  if (!('path' in effect)) return effect;
  const { kind, path, copiedFrom } = effect;
  // Removing a link leaves its target alone.
  const real = kind === 'remove' ? join(realPath(dirname(path)), basename(path)) : realPath(path);
  return { ...effect, path: relative(root, real), copiedFrom: copiedFrom && relative(root, realPath(copiedFrom)) };
}

/** Hashing is slow to load, so only an edit of a plan that allows ticks pays for it. */
async function isTick(root: string, locks: Lock[], effect: Effect): Promise<boolean> {
  if (!('path' in effect) || !effect.edit) return false;
  const lock = lockOn(effect.path, locks);
  return lock?.unticked !== undefined && (await import('../../hosts/ticks.ts')).onlyTicks(root, lock, effect.edit);
}

/** Runs before every edit and command, so it reads only the pointer and loads no parser. */
export function run(call: HookCall): Promise<void> {
  return answerHost(call, async ({ root, pointer, host, payload }) => {
    if (!pointer) return null;
    const realRoot = realPath(root);
    const effects = effectsOf(payload.tool, payload.cwd ?? '.').map((effect) => fromRoot(realRoot, effect));
    const ticks = await Promise.all(effects.map((effect) => isTick(root, pointer.locks, effect)));
    const objection = objectionToAll(
      effects.filter((_, at) => !ticks[at]),
      { ...pointer, cli: cliCommand(root), isDriven: Boolean(process.env[UNDER_RUN]) },
    );
    return objection && host.refuse(objection);
  });
}
