import { realpathSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { type Effect, effectsOf } from '../../hosts/effects.ts';
import { objectionToAll } from '../../hosts/guard.ts';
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
  return { kind, path: relative(root, real), copiedFrom: copiedFrom && relative(root, realPath(copiedFrom)) };
}

/** Runs before every edit and command, so it reads only the pointer and loads no parser. */
export function run(call: HookCall): Promise<void> {
  return answerHost(call, ({ root, pointer, host, payload }) => {
    if (!pointer) return null;
    const realRoot = realPath(root);
    const effects = effectsOf(payload.tool, payload.cwd ?? '.').map((effect) => fromRoot(realRoot, effect));
    const objection = objectionToAll(effects, { ...pointer, cli: cliCommand(root) });
    return objection && host.refuse(objection);
  });
}
