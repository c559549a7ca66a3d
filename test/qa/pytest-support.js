// A scratch repository whose plan has one pytest suite, run by a real pytest.
import { realpathSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { project } from '../support/loop.js';
import { need, skipBecause } from '../support/programs.js';
import { planWith } from './support.js';

/** Notes each test's outcome outside the repository, so that a test need not take the tool's word for what ran. */
export const WITNESS = `import os

def note(report, outcome):
    with open(os.environ["HOME"] + "/outcomes", "a") as log:
        log.write(outcome + " " + report.nodeid + "\\n")

def pytest_runtest_logreport(report):
    if report.failed or report.when == "call":
        note(report, report.outcome)

def pytest_collectreport(report):
    if report.failed:
        note(report, "failed")
`;

const verbs = {
  /** Does some work, and adds the ids of the tests that ran in it and of those that failed. */
  witnessed(work) {
    const log = join(this.home, 'outcomes');
    this.write({ [log]: '' });
    const value = work();
    const lines = this.read(log).split('\n').filter(Boolean);
    const idsOf = (some) => [...new Set(some.map((line) => line.slice(line.indexOf(' ') + 1)))].sort();
    return { ...value, ran: idsOf(lines), failed: idsOf(lines.filter((line) => line.startsWith('failed'))) };
  },

  /** `rows` is by test file. */
  qa(verb, ...flags) {
    return this.witnessed(() => {
      const answer = this.json('qa', verb, this.plan, ...flags);
      const rows = Object.fromEntries(answer.scenarios.map((row) => [row.id.replace('unit:', ''), row]));
      return { ...answer, rows };
    });
  },

  /** Commits replacements, each a path, a text that is in the file, and what takes its place. */
  edit(...replacements) {
    for (const [path, old, text] of replacements) {
      if (!this.read(path).includes(old)) throw new Error(`${path} does not hold ${old}`);
      this.write({ [path]: this.read(path).replace(old, () => text) });
    }
    this.git('commit', '-q', '-a', '-m', 'Edit');
  },
};

/** `plugins` are modules that the test cannot do without. */
export function pytestProject(context, files, { plugins = [], ...keys } = {}) {
  const pytest = realpathSync(need(context, 'pytest'));
  const text = planWith({ unit: { suite: 'pytest', ...keys } });
  const world = project({ text, files: { 'conftest.py': WITNESS, ...files }, init: false });
  symlinkSync(pytest, join(world.bin, 'pytest'));
  world.python = join(dirname(pytest), 'python3');
  for (const plugin of plugins) {
    if (world.run(world.python, ['-c', `import ${plugin}`]).code !== 0) skipBecause(context, `Python lacks ${plugin}`);
  }
  return Object.assign(world, verbs);
}

/** The same, after a first run that passes. */
export function recordedProject(...args) {
  const world = pytestProject(...args);
  const { code, out } = world.cli('qa', 'run', world.plan);
  if (code !== 0) throw new Error(`The first run failed:\n${out}`);
  return world;
}
