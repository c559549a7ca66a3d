// Times commands in turn with `node -e 0`, and prints the tables of docs/benchmarks.md.
import assert from 'node:assert/strict';

export const RUNS = Number(process.env.RUNS ?? 21);
/** With `CLOCK=cpu`, a busy machine spoils the ratios less, but work done side by side counts in full. */
export const CLOCK = process.env.CLOCK === 'cpu' ? 'CPU' : 'wall';
/** The CLI's code cache learns from its first ten runs. */
const WARM_UP = 10;

/** A case is `{ world, argv, input, before, prints }`: a command, what prepares each run, and its expected output. */
function runCase({ world, argv, input, before, prints = /^$/ }, { wrapper = [], env } = {}) {
  before?.();
  const [program, ...args] = [...wrapper, ...argv];
  const startedAt = performance.now();
  const { code, out } = world.run(program, args, { input, env });
  const elapsed = performance.now() - startedAt;
  assert(code === 0 && prints.test(out), `${argv.join(' ')} exited with ${code} and printed: ${out}`);
  return elapsed;
}

/** Bash's `times` ends with the user and system time of all that it waited for. */
function cpuTime(one) {
  runCase(one, { wrapper: ['bash', '-c', '"$@" || exit; times >"$HOME/times"', 'bash'] });
  const times = [...one.world.read(`${one.world.home}/times`).matchAll(/(\d+)m([\d.]+)s/g)].slice(-2);
  return times.reduce((sum, [, minutes, seconds]) => sum + 60_000 * minutes + 1000 * seconds, 0);
}

/** Runs the cases in turn, RUNS times over, and gives each one's median in milliseconds. */
export function medians(cases) {
  const all = Object.entries({ node: { world: Object.values(cases)[0].world, argv: ['node', '-e', '0'] }, ...cases });
  const rounds = Array.from({ length: WARM_UP + RUNS }, () =>
    all.map(([, one]) => (CLOCK === 'CPU' ? cpuTime(one) : runCase(one))),
  ).slice(WARM_UP);
  const median = (at) => rounds.map((times) => times[at]).sort((a, b) => a - b)[RUNS >> 1];
  return Object.fromEntries(all.map(([name], at) => [name, median(at)]));
}

export function peakMegabytes(one) {
  const { world } = one;
  const report = "require('fs').writeFileSync(__dirname + '/peak', String(process.resourceUsage().maxRSS))";
  world.write({ '../peak.cjs': `process.on('exit', () => ${report});` });
  runCase(one, { env: { NODE_OPTIONS: `--require ${world.top}/peak.cjs` } });
  return world.read('../peak') / 1024;
}

/** Each row is `[case, measured, target]`. */
export function printTable(title, nodeMs, rows) {
  const figure = (value) => value.toFixed(value < 20 ? 2 : 0);
  const cells = [
    ['Case', 'Measured', 'Target'],
    ...rows.map(([name, value, target]) => [name, `${figure(value)}${value > target ? ' (missed)' : ''}`, `${target}`]),
  ];
  const widths = cells[0].map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  const line = (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`;
  const [head, ...body] = cells.map(line);
  const rule = line(widths.map((width) => '-'.repeat(width)));
  console.log([`\n## ${title}\n`, head, rule, ...body, `\n\`node -e 0\` took ${nodeMs.toFixed(0)} ms.`].join('\n'));
}
