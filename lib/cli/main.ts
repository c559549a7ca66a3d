#!/usr/bin/env node
import { fail } from './output.ts';

const args = process.argv.slice(2);

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

try {
  // Hooks run on every commit and tool call, so they do without the argument parser.
  if (args[0] === 'hook' && !args.includes('--help')) await (await import('./hook.ts')).runHook(args.slice(1));
  else await (await import('./program.ts')).runProgram(args);
} catch (error) {
  fail(error, { json: args.includes('--json') });
}
