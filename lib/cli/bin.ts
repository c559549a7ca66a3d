#!/usr/bin/env node
import { isHostName } from '../hosts/hosts.ts';

/** The bundle of `main.ts`, which the build names after its content. */
declare const MAIN_BUNDLE: string;

const args = process.argv.slice(2);
const host = args.at(-1) ?? '';

// The guard runs before each of an agent's tool calls, so it is built into this small file and loads nothing else.
if (args.slice(0, -1).join(' ') === 'hook pre-tool --host' && isHostName(host)) {
  void import('./hooks/pre-tool.ts').then(({ run }) => run({ host, args: [] }));
} else {
  const use = /^hook (stop|pre-commit|pre-push)\b/.exec(args.join(' '))?.[1] ?? 'cli';
  void import('../process/code-cache.ts').then(({ runCached }) => runCached(MAIN_BUNDLE, use));
}
