import { fail } from './output.ts';

async function main(args: string[]): Promise<void> {
  // Hooks run on every commit and every stop, so they do without the argument parser.
  if (args[0] === 'hook' && !args.includes('--help')) await (await import('./hook.ts')).runHook(args.slice(1));
  else await (await import('./program.ts')).runProgram(args);
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});

main(process.argv.slice(2)).catch((error) => fail(error, { json: process.argv.includes('--json') }));

// By now all output is written. Exiting outright skips tearing down the heap.
process.on('beforeExit', () => process.exit());
