#!/usr/bin/env node
import { isHostName } from '../hosts/hosts.ts';

/** The bundles of `main.ts`, which the build names after their content: the whole, and what single hooks need of it. */
declare const BUNDLES: { whole: string; byHook: Record<string, string> };

/** Each has a code cache to itself, since one that they shared would hold only what the first few had run. */
declare const COMMAND_NAMES: string[];

const args = process.argv.slice(2);
const host = args.at(-1) ?? '';

// The guard runs before each of an agent's tool calls, so it is built into this small file and loads nothing else.
if (args.slice(0, -1).join(' ') === 'hook pre-tool --host' && isHostName(host)) {
  void import('./hooks/pre-tool.ts').then(({ run }) => run({ host, args: [] }));
} else {
  const hook = args[0] === 'hook' && !args.includes('--help') ? args[1] : undefined;
  const [, bundle = BUNDLES.whole] = Object.entries(BUNDLES.byHook).find(([name]) => name === hook) ?? [];
  const use = COMMAND_NAMES.find((command) => command === args[0]) ?? 'any';
  void import('../process/code-cache.ts').then(({ runCached }) => runCached(bundle, use));
}
