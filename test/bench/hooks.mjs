// Times the hooks as installed, and prints the tables of docs/benchmarks.md, which gives the method.
// Usage: [RUNS=21] [CLOCK=cpu] [GIT_BIN=<folder>] npm run bench [-- hooks|growth|large]...
import { execFileSync } from 'node:child_process';
import { cpus } from 'node:os';
import { locate } from '../support/programs.js';
import {
  accept,
  addBranches,
  addFiles,
  addOldSessions,
  addReceipts,
  agentHook,
  edit,
  gitHook,
  installed,
  prePush,
  prepareRound,
  start,
  wholeRound,
} from './hooks/cases.mjs';
import { CLOCK, medians, peakMegabytes, printTable, RUNS } from './hooks/measure.mjs';

function staged(world) {
  world.sh('echo x > staged.js && git add staged.js');
  return world;
}

const SUITES = {
  hooks() {
    const [idle, busy, written] = [staged(installed()), staged(start(installed())), start(installed())];
    const { dir } = prepareRound(written, { summaryBytes: 400 });
    const branched = accept(installed((world) => addBranches(world, 200)));
    const aged = installed((world) => {
      addReceipts(world, 500);
      addBranches(world, 200);
    });
    const round = wholeRound(start(installed()));
    const time = medians({
      idleStop: agentHook(idle, 'Stop'),
      idleEdit: edit(idle, 'plan.md'),
      idleCommit: gitHook(idle, 'pre-commit'),
      idlePush: prePush(idle),
      allowed: edit(busy, 'src/cart.js'),
      refused: { ...edit(busy, 'plan.md'), prints: /deny/ },
      shell: agentHook(busy, 'PreToolUse', { tool_name: 'Bash', tool_input: { command: 'npm test && git status' } }),
      commit: gitHook(busy, 'pre-commit'),
      checked: { ...gitHook(staged(written), 'pre-commit'), before: () => written.sh(`touch ${dir}/*-summary.md`) },
      push: { ...prePush(branched), prints: /covered/ },
      agedPush: { ...prePush(accept(aged)), prints: /covered/ },
      round,
    });
    const slowest = (...names) => Math.max(...names.map((name) => time[name])) / time.node;
    printTable('Hooks', time.node, [
      ["An agent's hook with no session", slowest('idleStop', 'idleEdit'), 0.16],
      ['A git hook with no session', slowest('idleCommit', 'idlePush'), 0.16],
      ['The guard, on an edit that it allows', slowest('allowed'), 0.3],
      ['The guard, when it must look closely', slowest('refused', 'shell'), 1.8],
      ['pre-commit in a session', slowest('commit'), 2],
      ['pre-commit with a short summary to check', slowest('checked'), 3],
      ['pre-push of an accepted branch, among 200 branches', slowest('push'), 4],
      ['That push, with 500 receipts too', slowest('agedPush'), 4],
      ['A whole round: 4 KB summary, instant reviewer', slowest('round'), 6],
      ['Peak memory of that round, in MB', peakMegabytes(round), 150],
    ]);
  },

  growth() {
    const late = wholeRound(start(installed()), { played: 200 });
    const time = medians({
      first: wholeRound(start(installed())),
      late,
      crowded: wholeRound(start(installed((world) => addOldSessions(world, 500)))),
      tenfold: wholeRound(start(installed()), { summaryBytes: 40_960 }),
      hundredfold: wholeRound(start(installed()), { summaryBytes: 409_600 }),
    });
    printTable('Growth', time.node, [
      ['Round 200, after 1,000 findings, against round 1', time.late / time.first, 1.5],
      ['With 500 old sessions on disk, against none', time.crowded / time.first, 1.1],
      ['A 40 KB summary against 4 KB', time.tenfold / time.first, 10],
      ['A 400 KB summary against 40 KB', time.hundredfold / time.tenfold, 10],
      ['Peak memory of round 200, in MB', peakMegabytes(late), 150],
    ]);
  },

  large() {
    const world = start(installed((made) => addFiles(made, 100_000)));
    const round = wholeRound(world);
    const time = medians({ round, status: { world, argv: ['git', 'status'], prints: /On branch/ } });
    printTable('Among 100,000 files', time.node, [
      ['A whole round, less two `git status`', (time.round - 2 * time.status) / time.node, 8],
      ['Peak memory of that round, in MB', peakMegabytes(round), 150],
    ]);
  },
};

const git = execFileSync(locate('git'), ['--version'], { encoding: 'utf8' }).replace('version ', '').trim();
const machine = `${cpus().length} cores (${cpus()[0].model}), Node ${process.versions.node} and ${git}`;
console.log(`Medians of ${RUNS} runs in ${CLOCK} time, on ${machine}.`);
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES)) SUITES[name]();
