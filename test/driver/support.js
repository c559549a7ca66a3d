import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { vi } from 'vitest';
import { project } from '../support/loop.js';
import { PROJECT } from '../support/world.js';

export const STRAY = `'${process.execPath}' '${join(PROJECT, 'test/driver/stray.cjs')}'`;

/** A zombie has ended, whether or not anyone has reaped it. */
export function isRunning(pid) {
  if (!(pid > 0)) throw new Error(`${pid} is no process id.`);
  return /^[^Z]/.test(spawnSync('ps', ['-o', 'state=', '-p', String(pid)], { encoding: 'utf8' }).stdout);
}

/** Waits for something that another process brings about. */
export function until(condition) {
  return vi.waitUntil(condition, { timeout: 60_000, interval: 25 });
}

const verbs = {
  /** What the implementer does from now on. It has the functions of agent.sh, and `$call` counts its calls from 1. */
  agent(script) {
    this.write({
      [join(this.top, 'agent.sh')]: `. '${join(PROJECT, 'test/driver/agent.sh')}'
top='${this.top}'
echo $$ >> "$top/agent-calls"
call=$(($(wc -l < "$top/agent-calls")))
cat > "$top/agent-prompt-$call"
${script}
`,
    });
  },

  /** The process id of each call so far. */
  agentCalls() {
    const file = join(this.top, 'agent-calls');
    return this.exists(file) ? this.read(file).trim().split('\n').map(Number) : [];
  },

  agentPrompt(call) {
    return this.read(join(this.top, `agent-prompt-${call}`));
  },

  /** The reviewer's answer in each round. The last stands for all later rounds. */
  reviews(...answers) {
    const cases = answers.map(
      (reply, round) => `${round === answers.length - 1 ? '*' : round}) cat <<'END'\n${JSON.stringify(reply)}\nEND\n;;`,
    );
    const script = `case $RLCR_ROUND in\n${cases.join('\n')}\nesac`;
    this.reviewer(script);
    return script;
  },

  /** The arguments of a run with the scripted agent and reviewer. */
  runArgs(...more) {
    const scripts = ['--agent-command', `sh ${this.top}/agent.sh`, '--reviewer-command', `sh ${this.top}/reviewer.sh`];
    return ['run', ...scripts, ...more];
  },

  drive(...more) {
    return this.cli(...this.runArgs(...more));
  },
};

/** A project whose implementer does each round properly, until it is told otherwise. */
export function driven(options) {
  const repo = Object.assign(project(options), verbs);
  repo.agent('work; fill');
  return repo;
}

export function eventsIn(stdout) {
  return stdout
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
}
