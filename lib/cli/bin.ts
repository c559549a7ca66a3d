#!/usr/bin/env node
import { isHostName } from '../hosts/hosts.ts';

/** The bundles of `main.ts`, which the build names after their content: the whole, and what single hooks need of it. */
declare const BUNDLES: { whole: string; byHook: Record<string, string> };

/** Each of these has a code cache to itself, and the other commands share one. */
const FREQUENT = ['start', 'next', 'status', 'qa'];

const args = process.argv.slice(2);
const host = args.at(-1) ?? '';

// The guard runs before each of an agent's tool calls, so it is built into this small file and loads nothing else.
if (args.slice(0, -1).join(' ') === 'hook pre-tool --host' && isHostName(host)) {
  void import('./hooks/pre-tool.ts').then(({ run }) => run({ host, args: [] }));
} else {
  const hook = args[0] === 'hook' && !args.includes('--help') ? args[1] : undefined;
  const [, bundle = BUNDLES.whole] = Object.entries(BUNDLES.byHook).find(([name]) => name === hook) ?? [];
  const use = FREQUENT.find((command) => command === args[0]) ?? 'any';
  void import('../process/code-cache.ts').then(({ runCached }) => runCached(bundle, use));
}
