// Times one case: the project's own command, a full recorded run, and a re-check after each fault.
import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { CLI, createWorld } from '../../support/world.js';
import { drawFaults } from './faults.mjs';

const PEAK_MEMORY =
  "process.on('exit', () => require('fs').writeFileSync(__dirname + '/peak', String(process.resourceUsage().maxRSS)));";

export function median(numbers) {
  const sorted = numbers.toSorted((one, other) => one - other);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** `cpu` is user and system time, of the command and all its children. */
function timed(world, command) {
  const startedAt = performance.now();
  const finished = world.run('sh', ['-c', `${command}; code=$?; times >../times; exit $code`]);
  const wall = (performance.now() - startedAt) / 1000;
  const spans = [...world.read('../times').matchAll(/(\d+)m([\d.]+)s/g)];
  return { ...finished, wall, cpu: spans.reduce((sum, [, minutes, seconds]) => sum + minutes * 60 + +seconds, 0) };
}

function qaRun(world, flags = '') {
  const { stdout, code, cpu, wall } = timed(world, `node --require ../peak.cjs ${CLI} qa run plan.md --json ${flags}`);
  const { scenarios, problems } = JSON.parse(stdout);
  if (!scenarios) throw new Error(`qa run was refused: ${JSON.stringify(problems)}`);
  return { code, cpu, wall, megabytes: world.read('../peak') / 1024, scenarios };
}

function prepare({ title, suite, each, fetch }) {
  const world = createWorld({ files: { '.gitignore': 'node_modules\n__pycache__\n.testmondata*\n' } });
  fetch(world);
  const keys = stringify({ covers: ['AC-1'], suite, each, timeout: 3600 });
  world.write({
    '../peak.cjs': PEAK_MEMORY,
    'plan.md': `# ${title}\n\n- AC-1: The tests pass.\n\n## Scenarios\n\n### suite\n\n\`\`\`yaml\n${keys}\`\`\`\n`,
  });
  world.git('add', '-A');
  world.git('commit', '-q', '-m', `Add ${title}`);
  return world;
}

/** The two take turns, so that a busy moment does not fall on one alone. */
function wholeRuns(world, own, repeats) {
  const pairs = Array.from({ length: repeats }, () => {
    rmSync(world.path('.rlcr/qa'), { recursive: true, force: true });
    const pair = { own: timed(world, own), full: qaRun(world) };
    if (pair.own.code !== 0) throw new Error(`The clean commit fails:\n${pair.own.out.slice(-4000)}`);
    const failed = pair.full.scenarios.filter(({ result }) => result !== 'pass');
    if (failed.length > 0) throw new Error(`The clean commit fails when recorded:\n${stringify(failed.slice(0, 5))}`);
    return pair;
  });
  const typical = (runs) => ({ cpu: median(runs.map(({ cpu }) => cpu)), wall: median(runs.map(({ wall }) => wall)) });
  const fulls = pairs.map(({ full }) => full);
  return {
    own: typical(pairs.map((pair) => pair.own)),
    full: { ...typical(fulls), megabytes: Math.max(...fulls.map(({ megabytes }) => megabytes)) },
    files: fulls[0].scenarios.length,
  };
}

/** Does some work on each fault's commit. `state` is a file or folder that each finds as the clean commit left it. */
function afterEach(world, faults, state, work) {
  const saved = join(world.top, 'saved', state);
  cpSync(world.path(state), saved, { recursive: true });
  return faults.map((fault) => {
    rmSync(world.path(state), { recursive: true });
    cpSync(saved, world.path(state), { recursive: true });
    world.commit(fault.files);
    const result = work(fault);
    world.git('reset', '-q', '--hard', 'HEAD~');
    return result;
  });
}

function recheck(world, own, { label }) {
  const { scenarios, code, ...cost } = qaRun(world);
  // A throw in executed code can go unnoticed by the tests themselves, so only the own command can show a miss.
  const missed = code === 0 && timed(world, own).code !== 0;
  return { label, ...cost, ran: scenarios.filter(({ carried }) => !carried).length, failed: code !== 0, missed };
}

function measureRival(world, { install, state }, faults) {
  const command = install(world);
  if (!command) return null;
  return { full: timed(world, command), rechecks: afterEach(world, faults, state, () => timed(world, command)) };
}

export function measure(subject, { seed, edits, repeats, keep, onRecheck }) {
  const world = prepare(subject);
  try {
    const { faults, among } = drawFaults(world, subject, { seed, count: edits });
    // The probes have left Python's bytecode out of date.
    if (subject.suite === 'pytest') world.sh(subject.own);
    const whole = wholeRuns(world, subject.own, repeats);
    const rechecks = afterEach(world, faults, '.rlcr/qa', (fault) => {
      const result = recheck(world, subject.own, fault);
      onRecheck(result, whole);
      return result;
    });
    return { ...whole, among, rechecks, rival: subject.rival && measureRival(world, subject.rival, faults) };
  } finally {
    if (keep) console.error(`Kept: ${world.root}`);
    else world.remove();
  }
}
