/** Runs inside a scenario's Node processes, and notes what they consult, start and, for a suite, execute. */
import { syncBuiltinESMExports } from 'node:module';
import { watchChildren } from './preload/children.ts';
import { watchExecution } from './preload/execution.ts';
import { watchFiles } from './preload/files.ts';
import { FOLDER, note, ROOT, SUITE } from './preload/notes.ts';
import { watchRunner } from './preload/runners.ts';

if (FOLDER && ROOT) {
  note({ kind: 'born', launch: process.env.RLCR_TRACE_LAUNCH ?? '' });
  watchFiles();
  watchChildren();
  if (SUITE) {
    watchExecution();
    watchRunner();
  }
  syncBuiltinESMExports();
}
