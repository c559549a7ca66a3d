#!/usr/bin/env node
import { isHostName } from '../hosts/hosts.ts';
import { runCached } from '../process/code-cache.ts';
import { run as guard } from './hooks/pre-tool.ts';

/** The bundle of `main.ts`, which the build names after its content. */
declare const MAIN_BUNDLE: string;

const args = process.argv.slice(2);
const host = args.at(-1) ?? '';

// The guard runs before each of an agent's tool calls, so it is built into this small file and loads nothing else.
if (args.slice(0, -1).join(' ') === 'hook pre-tool --host' && isHostName(host)) void guard({ host, args: [] });
else runCached(MAIN_BUNDLE, /^hook (stop|pre-commit)\b/.exec(args.join(' '))?.[1] ?? 'cli');
