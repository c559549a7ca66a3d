import { parseArgs } from 'node:util';
import { Refusal } from '../loop/problem.ts';

export interface HookCall {
  host?: string;
  /** What git passed to its hook. */
  args: string[];
}

const HOOKS: Record<string, () => Promise<{ run(call: HookCall): Promise<void> }>> = {
  'pre-commit': () => import('./hooks/pre-commit.ts'),
  'pre-push': () => import('./hooks/pre-push.ts'),
  stop: () => import('./hooks/stop.ts'),
};

function usage(message: string): Refusal {
  return new Refusal({ code: 'usage', message, fix: `Write: hook ${Object.keys(HOOKS).join('|')} [--host <name>]` });
}

function parse(argv: string[]): HookCall {
  try {
    const { values, positionals } = parseArgs({
      args: argv,
      options: { host: { type: 'string' } },
      allowPositionals: true,
    });
    return { host: values.host, args: positionals };
  } catch (error) {
    throw usage((error as Error).message);
  }
}

export async function runHook([name = '', ...argv]: string[]): Promise<void> {
  const load = Object.hasOwn(HOOKS, name) ? HOOKS[name] : undefined;
  if (!load) throw usage(`There is no hook named "${name}".`);
  await (await load()).run(parse(argv));
}
