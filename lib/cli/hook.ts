import { parseArgs } from 'node:util';
import { HOST_NAMES, isHostName } from '../hosts/hosts.ts';
import { Refusal } from '../loop/problem.ts';
import type { HookCall } from './hook-call.ts';

const HOOKS: Record<string, () => Promise<{ run(call: HookCall): Promise<void> }>> = {
  'pre-commit': () => import('./hooks/pre-commit.ts'),
  'pre-push': () => import('./hooks/pre-push.ts'),
  stop: () => import('./hooks/stop.ts'),
  'pre-tool': () => import('./hooks/pre-tool.ts'),
  'session-start': () => import('./hooks/session-start.ts'),
};

function usage(message: string): Refusal {
  return new Refusal({
    code: 'usage',
    message,
    fix: `Write: hook ${Object.keys(HOOKS).join('|')} [--host ${HOST_NAMES.join('|')}]`,
  });
}

function parse(argv: string[]): HookCall {
  try {
    const { values, positionals } = parseArgs({
      args: argv,
      options: { host: { type: 'string' } },
      allowPositionals: true,
    });
    const { host } = values;
    if (host !== undefined && !isHostName(host)) throw new Error(`There is no host named "${host}".`);
    return { host, args: positionals };
  } catch (error) {
    throw usage((error as Error).message);
  }
}

export async function runHook([name = '', ...argv]: string[]): Promise<void> {
  const load = Object.hasOwn(HOOKS, name) ? HOOKS[name] : undefined;
  if (!load) throw usage(`There is no hook named "${name}".`);
  await (await load()).run(parse(argv));
}
