// Times the hooks as installed, interleaved with `node -e 0`, and prints medians as ratios.
// The scratch environment has no NODE_EXTRA_CA_CERTS, which would slow Node's start and flatter every ratio.
// Usage: npm run bench [-- hooks|growth|large]...
import assert from 'node:assert/strict';
import { cpSync, rmSync } from 'node:fs';
import { cpus } from 'node:os';
import { createWorld } from '../support/world.js';

const RUNS = Number(process.env.RUNS ?? 21);
// The CLI's code cache learns from its first ten runs.
const WARM_UP = 10;
const PLAN = '# Cart\n\n- AC-1: Totals add up.\n- AC-2: Discounts apply.\n';
const PARAGRAPH = '- Changed `src/cart.js` so that **totals** include tax, and added a test of the rounding rule.\n';
const worlds = [];

function installed(prepare = () => {}) {
  const world = createWorld({ files: { 'plan.md': PLAN } });
  worlds.push(world);
  prepare(world);
  world.cli('init', '--host', 'claude');
  world.git('switch', '-q', '-c', 'feature');
  return world;
}

/** Calls one of the host's hooks as the host does: its command, through a shell, with the payload on stdin. */
function agentHook(world, event, payload = {}) {
  const [{ command }] = JSON.parse(world.read('.claude/settings.json')).hooks[event][0].hooks;
  const input = JSON.stringify({ session_id: 'agent', cwd: world.root, hook_event_name: event, ...payload });
  return (env) => world.run('sh', ['-c', command], { input, env });
}

function start(world) {
  assert.equal(
    world.cli('start', 'plan.md', '--max-rounds', '500', '--reviewer-command', 'cat ../answer.json').code,
    0,
  );
  return world;
}

/** A commit, the paperwork, and an answer that closes the open findings and raises five more. */
function prepareRound(world, summaryBytes = 4096) {
  const { dir, round, findings } = world.json('status');
  const open = findings.filter(({ status }) => status === 'open');
  world.write({ 'src/cart.js': `export const round = ${round};\n` });
  world.sh('git add src && git commit -qnm Work');
  const fill = (kind, text) => ({
    [`${dir}/round-${round}-${kind}.md`]: world
      .read(`${dir}/round-${round}-${kind}.md`)
      .replace(/<!-- fill.*?-->/, text)
      .replace(/<!-- fill.*?-->/g, 'fixed: as asked.'),
  });
  const answer = {
    summary: 'Closer.',
    criteria: ['AC-1', 'AC-2'].map((id) => ({ id, status: 'partial', evidence: 'Read the code.' })),
    prior: open.map(({ id }) => ({ id, status: 'fixed', locus: null, note: 'The test shows it.' })),
    findings: [0, 1, 2, 3, 4].map((at) => ({
      ...{ title: `Case ${round}-${at} gives a wrong total`, detail: PARAGRAPH.repeat(3), severity: 'major' },
      ...{ locus: 'in-round-fixable', criterion: 'AC-1', fix_paths: ['src/cart.js'] },
    })),
  };
  const summary = PARAGRAPH.repeat(Math.ceil(summaryBytes / PARAGRAPH.length));
  world.write({
    ...fill('contract', 'Totals.'),
    ...fill('summary', summary),
    '../answer.json': JSON.stringify(answer),
  });
  return { dir, round };
}

/** The same round, again and again, after `played` real ones. */
function wholeRound(world, { played = 1, summaryBytes } = {}) {
  for (let count = 0; count < played; count += 1) {
    prepareRound(world, 200);
    assert.equal(world.cli('next').code, 1);
  }
  const { dir, round } = prepareRound(world, summaryBytes);
  const state = world.read(`${dir}/state.md`);
  const before = () => {
    world.write({ [`${dir}/state.md`]: state });
    for (const kind of ['contract', 'summary', 'prompt'])
      rmSync(world.path(`${dir}/round-${round + 1}-${kind}.md`), { force: true });
  };
  return { before, run: agentHook(world, 'Stop'), prints: new RegExp(`Round ${round + 1}`) };
}

function withOldSessions(world, count) {
  start(world).cli('cancel');
  const { id, dir } = world.json('status');
  const entry = world.read(`.git/rlcr/journal/${id}.json`);
  for (let at = 1; at < count; at += 1) {
    const old = `20200101-000000-${String(at).padStart(3, '0')}`;
    cpSync(world.path(dir), world.path(`.rlcr/sessions/${old}`), { recursive: true });
    world.write({ [`.git/rlcr/journal/${old}.json`]: entry.replaceAll(id, old) });
  }
  world.git('switch', '-q', '-c', 'another');
  return world;
}

function addFiles(world, count) {
  const files = Array.from({ length: count }, (_, at) => `M 644 :1 tree/${at % 100}/${at % 1000}/${at}.txt\n`).join('');
  const input = `blob\nmark :1\ndata 2\nx\ncommit refs/heads/main\ncommitter T <t@example.com> 1 +0000\ndata 1\nx\nfrom refs/heads/main^0\n${files}`;
  world.run('git', ['fast-import', '--quiet'], { input });
  world.sh('git reset -q --hard && git push -q && sleep 2 && git status');
}

/** Runs the cases in turn, RUNS times over, and gives each one's median in milliseconds. */
function medians(world, cases) {
  const all = { node: { run: () => world.run('node', ['-e', '0']) }, ...cases };
  const samples = Object.fromEntries(Object.keys(all).map((name) => [name, []]));
  for (let count = -WARM_UP; count < RUNS; count += 1) {
    for (const [name, { before, run, prints = /^$/ }] of Object.entries(all)) {
      before?.();
      const startedAt = performance.now();
      const { code, out } = run();
      if (count >= 0) samples[name].push(performance.now() - startedAt);
      assert(code === 0 && prints.test(out), `${name} exited with ${code} and printed: ${out}`);
    }
  }
  const result = Object.fromEntries(
    Object.entries(samples).map(([name, times]) => [name, times.sort((a, b) => a - b)[RUNS >> 1]]),
  );
  console.log(`\n${'node -e 0, in ms'.padEnd(66)}${result.node.toFixed(1)}`);
  return result;
}

function report(name, value, target) {
  console.log(`${name.padEnd(66)}${value.toFixed(2).padEnd(8)} target ${target}${value > target ? '  MISSED' : ''}`);
}

function peakMegabytes(world, { before, run }) {
  world.write({ '../peak.cjs': "process.on('exit', () => console.error('PEAK', process.resourceUsage().maxRSS));" });
  before();
  return Number(/PEAK (\d+)/.exec(run({ NODE_OPTIONS: `--require ${world.top}/peak.cjs` }).stderr)[1]) / 1024;
}

const SUITES = {
  hooks() {
    const [idle, busy, looping] = [installed(), start(installed()), start(installed())];
    const edit = (world, file) => ({ tool_name: 'Edit', tool_input: { file_path: world.path(file) } });
    busy.sh('echo x > staged.js && git add staged.js');
    const preCommit = `${busy.git('rev-parse', '--git-path', 'hooks')}/pre-commit`;
    const round = wholeRound(looping);
    const time = medians(idle, {
      idleStop: { run: agentHook(idle, 'Stop') },
      idleTool: { run: agentHook(idle, 'PreToolUse', edit(idle, 'plan.md')) },
      edit: { run: agentHook(busy, 'PreToolUse', edit(busy, 'plan.md')), prints: /deny/ },
      shell: {
        run: agentHook(busy, 'PreToolUse', { tool_name: 'Bash', tool_input: { command: 'npm test && git status' } }),
      },
      commit: { run: () => busy.run(preCommit, []) },
      round,
    });
    report(
      'Agent hook with no session (slower of stop and pre-tool)',
      Math.max(time.idleStop, time.idleTool) / time.node,
      0.25,
    );
    report('Pre-tool guard in a session (slower of edit and shell)', Math.max(time.edit, time.shell) / time.node, 1.8);
    report('pre-commit in a session, husky included', time.commit / time.node, 4);
    report('A whole round, 4 KB summary, instant reviewer', time.round / time.node, 8);
    report('Peak memory of that round, in MB', peakMegabytes(looping, round), 150);
  },

  growth() {
    const long = start(installed());
    const late = wholeRound(long, { played: 200 });
    const time = medians(long, {
      first: wholeRound(start(installed())),
      late,
      crowded: wholeRound(start(withOldSessions(installed(), 500))),
      tenfold: wholeRound(start(installed()), { summaryBytes: 40_960 }),
      hundredfold: wholeRound(start(installed()), { summaryBytes: 409_600 }),
    });
    report('Round 200 after 1,000 findings, against round 1', time.late / time.first, 1.5);
    report('With 500 old sessions on disk, against none', time.crowded / time.first, 1.1);
    report('A 40 KB summary, against 4 KB', time.tenfold / time.first, 10);
    report('A 400 KB summary, against 40 KB', time.hundredfold / time.tenfold, 10);
    report('Peak memory of round 200, in MB', peakMegabytes(long, late), 150);
  },

  large() {
    const large = start(installed((world) => addFiles(world, 100_000)));
    const round = wholeRound(large);
    const time = medians(large, { round, status: { run: () => large.run('git', ['status']), prints: /On branch/ } });
    report('A round among 100,000 files, less two git status', (time.round - 2 * time.status) / time.node, 8);
    report('Peak memory of that round, in MB', peakMegabytes(large, round), 150);
  },
};

console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0].model}, medians of ${RUNS}`);
try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SUITES)) SUITES[name]();
} finally {
  for (const world of worlds) world.remove();
}
