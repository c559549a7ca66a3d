// Plants seeded faults in third-party code, and holds each re-check against a full run of the same commit.
// npm run bench:qa -- [--only jscad|find-my-way] [--faults <n per package>] [--seed <n>]
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { drawFaults } from './faults.mjs';
import { fetchPackage, PACKAGES } from './packages.mjs';

const { values: options } = parseArgs({
  options: {
    only: { type: 'string' },
    faults: { type: 'string', default: '10' },
    seed: { type: 'string', default: '1' },
  },
});

function timed(work) {
  const startedAt = performance.now();
  const value = work();
  return { ...value, seconds: (performance.now() - startedAt) / 1000 };
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const percent = (share) => `${(share * 100).toFixed(1)}%`;
const failing = ({ scenarios }) => scenarios.filter(({ result }) => result !== 'pass').map(({ id }) => id);

/** Every command starts from the receipt of the clean commit. Which of the two runs goes first alternates. */
function measure(world, fault, fullFirst) {
  const qa = (...args) => {
    cpSync(join(world.top, 'baseline'), world.path('.rlcr/qa'), { recursive: true });
    return timed(() => world.json('qa', ...args, 'plan.md'));
  };
  world.commit(fault.files);
  const plan = qa('plan');
  const early = fullFirst ? qa('run', '--full') : null;
  const recheck = qa('run');
  const full = early ?? qa('run', '--full');
  world.git('reset', '-q', '--hard', 'HEAD~');
  return { plan, recheck, full, missed: failing(full).filter((id) => !failing(recheck).includes(id)) };
}

function describe({ kind, label }, { plan, recheck, full, missed }) {
  const ran = recheck.scenarios.filter(({ carried }) => !carried).length;
  const times = [plan, recheck, full].map(({ seconds }) => seconds.toFixed(1));
  return `| ${[kind, `\`${label}\``, ran, failing(full).length, missed.length, ...times].join(' | ')} |`;
}

function summarise(results, own) {
  const mean = (name) => sum(results.map((result) => result[name].seconds)) / results.length;
  const caught = results.filter(({ full }) => failing(full).length > 0).length;
  const missed = results.flatMap((result) => result.missed);
  console.log(`\n${results.length} faults, of which a full run catches ${caught}. Failures missed: ${missed.length}.`);
  for (const id of missed) console.log(`  MISSED ${id}`);
  console.log(`Mean full run: ${mean('full').toFixed(1)} s`);
  for (const name of ['recheck', 'plan'])
    console.log(`Mean ${name}: ${mean(name).toFixed(2)} s, ${percent(mean(name) / mean('full'))} of the full run`);
  console.log(`The package's own command, once, on the clean commit: ${own.seconds.toFixed(1)} s (exit ${own.code})`);
  if (missed.length > 0) process.exitCode = 1;
}

function benchmark(subject) {
  const world = fetchPackage(subject);
  try {
    const baseline = timed(() => world.json('qa', 'run', 'plan.md'));
    if (baseline.outcome !== 'SHIP')
      throw new Error(`The clean commit fails: ${JSON.stringify(baseline.problems ?? failing(baseline))}`);
    cpSync(world.path('.rlcr/qa'), join(world.top, 'baseline'), { recursive: true });
    const own = timed(() => world.sh(subject.ownCommand));
    console.log(
      `\n## ${subject.spec}: ${baseline.scenarios.length} scenarios, first run ${baseline.seconds.toFixed(1)} s\n`,
    );
    console.log('| Kind | Fault | Re-run | Fail | Missed | Plan (s) | Re-check (s) | Full (s) |');
    console.log('|---|---|---|---|---|---|---|---|');
    const sources = world.git('ls-files').split('\n').filter(subject.isSource);
    const faults = drawFaults(world, sources, { seed: Number(options.seed), count: Number(options.faults) });
    const results = faults.map((fault, at) => {
      const result = measure(world, fault, at % 2 === 1);
      console.log(describe(fault, result));
      return result;
    });
    summarise(results, own);
  } finally {
    world.remove();
  }
}

if (options.only && !PACKAGES[options.only]) throw new Error(`--only takes ${Object.keys(PACKAGES).join(' or ')}`);
for (const name of options.only ? [options.only] : Object.keys(PACKAGES)) benchmark(PACKAGES[name]);
