// What "run" adds to the same rounds through "next", and its memory over a long session.
// Usage: node test/bench/run.mjs [overhead|memory]...
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { CLI, createWorld, PROJECT } from '../support/world.js';

const PLAN = '# Cart\n\n- AC-1: Totals add up.\n- AC-2: Discounts apply.\n';
const AGENT = `cat > /dev/null; . '${join(PROJECT, 'test/driver/agent.sh')}'; work; fill`;
const REVIEWER = 'cat > /dev/null; cat ../answers/$RLCR_ROUND';

/** Each review closes the last finding and raises another, until the last accepts. */
function answer(round, rounds) {
  const title = createHash('sha256')
    .update(String(round))
    .digest('base64url')
    .replace(/[^a-z]/gi, '');
  const finding = { title, detail: '', severity: 'major', locus: 'in-round-fixable', criterion: null, fix_paths: [] };
  return JSON.stringify({
    summary: 'Reviewed.',
    criteria: ['AC-1', 'AC-2'].map((id) => ({ id, status: 'met', evidence: 'Read.' })),
    prior: round > 0 ? [{ id: `F-${round}`, status: 'fixed', locus: null, note: '' }] : [],
    findings: round < rounds - 1 ? [finding] : [],
    readings: null,
    could_not_review: null,
  });
}

function inSession(rounds, measure) {
  const world = createWorld({ files: { 'plan.md': PLAN } });
  try {
    for (let round = 0; round < rounds; round += 1) world.write({ [`../answers/${round}`]: answer(round, rounds) });
    world.cli('init');
    world.git('switch', '-q', '-c', 'feature');
    world.cli('start', 'plan.md', '--no-finalize', '--max-rounds', String(rounds), '--reviewer-command', REVIEWER);
    const result = measure(world, world.json('status').dir);
    const status = world.json('status');
    assert.deepEqual([status.exit_reason, status.rounds.length], ['complete', rounds]);
    return result;
  } finally {
    world.remove();
  }
}

/** A shell function that logs the elapsed and CPU seconds of a command, with all that it starts. */
const TIMED = `TIMEFORMAT='%R %U %S'; timed() { log=$1; shift; { time "$@" > /dev/null 2>&1; } 2>> "../$log"; }`;

function totalsOf(world, log) {
  const rows = world.read(`../${log}`).trim().split('\n');
  const sum = (column) => rows.reduce((total, row) => total + Number(row.split(' ')[column]), 0);
  return { elapsed: sum(0), cpu: sum(1) + sum(2) };
}

function throughNext(rounds) {
  return inSession(rounds, (world, dir) => {
    for (let round = 0; round < rounds; round += 1) {
      const [RLCR_CONTRACT, RLCR_SUMMARY] = ['contract', 'summary'].map((kind) => `${dir}/round-${round}-${kind}.md`);
      world.sh(AGENT, { env: { RLCR_ROUND: String(round), RLCR_CONTRACT, RLCR_SUMMARY } });
      world.run('bash', ['-c', `${TIMED}; timed whole rlcr-check next`]);
    }
    return totalsOf(world, 'whole');
  });
}

function throughRun(rounds) {
  return inSession(rounds, (world) => {
    world.write({ '../agent.sh': AGENT, '../timed.sh': `${TIMED}; timed agent sh ../agent.sh` });
    world.run('bash', ['-c', `${TIMED}; timed whole rlcr-check run --agent-command 'exec bash ../timed.sh'`]);
    const [whole, agent] = [totalsOf(world, 'whole'), totalsOf(world, 'agent')];
    return { elapsed: whole.elapsed - agent.elapsed, cpu: whole.cpu - agent.cpu };
  });
}

const median = (values) => values.toSorted((one, other) => one - other)[Math.floor(values.length / 2)];

function overhead(rounds = 8, pairs = 5) {
  // The CLI's code cache learns from its first runs.
  throughNext(12);
  const trials = Array.from({ length: pairs }, () => [throughNext(rounds), throughRun(rounds)]);
  for (const kind of ['cpu', 'elapsed']) {
    const [next, run] = [0, 1].map((side) => median(trials.map((trial) => trial[side][kind])));
    console.log(
      `${rounds} rounds, ${kind}: next ${next.toFixed(2)} s, run ${run.toFixed(2)} s, ${(run / next).toFixed(2)}x`,
    );
  }
}

/** Is loaded into the run, and weighs what survives a collection after each round. */
const SCALES = `const write = process.stdout.write.bind(process.stdout);
process.stdout.write = (line) => {
  if (line.startsWith('{"event":"round"')) {
    gc();
    console.error(JSON.stringify(process.memoryUsage()));
  }
  return write(line);
};`;

function memory(rounds = 200) {
  const samples = inSession(rounds, (world) => {
    world.write({ '../scales.cjs': SCALES });
    // Each agent prints a megabyte, so that output kept by mistake would show.
    const agent = `${AGENT}; head -c 750000 /dev/urandom | base64`;
    const node = ['--expose-gc', '--require', '../scales.cjs'];
    const { stderr } = world.run('node', [...node, CLI, 'run', '--json', '--agent-command', agent]);
    return stderr
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  });
  const megabytes = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MB`;
  for (const round of [10, 50, 100, 150, rounds]) {
    const { heapUsed, external, rss } = samples[round - 1];
    console.log(`after ${round} rounds: live ${megabytes(heapUsed + external)}, resident ${megabytes(rss)}`);
  }
}

console.log(`Node ${process.version}, ${cpus().length} cores, ${cpus()[0]?.model}`);
const chosen = process.argv.slice(2);
for (const [name, measure] of Object.entries({ overhead, memory }))
  if (chosen.length === 0 || chosen.includes(name)) measure();
