import type { Agent, Question, ReviewerLaunch, Task } from '../agent.ts';
import { fromOutside, option } from '../common.ts';
import { fields, parseFields } from '../json.ts';
import { reader } from './events.ts';
import { pluginSource } from './plugin.ts';

const REVIEWER = 'rlcr-reviewer';

/** Without a title it spends a model call on making one. */
function headless({ model }: Task): string[] {
  const output = ['--format', 'json', '--print-logs', '--log-level', 'ERROR'];
  return ['opencode', 'run', '--title', 'rlcr-check', ...output, ...option('--model', model)];
}

/** An agent's own permissions outrank the user's. Inside the repository it would load the AGENTS.md beside each file. */
function reviewer(task: Task, { prompt }: Question): ReviewerLaunch {
  const external_directory = { '*': 'deny', [`${task.root}/*`]: 'allow' };
  const permission = { '*': 'deny', read: 'allow', grep: 'allow', glob: 'allow', external_directory };
  const config = parseFields(process.env.OPENCODE_CONFIG_CONTENT ?? '');
  const agent = { ...fields(config.agent), [REVIEWER]: { mode: 'primary', permission } };
  return {
    argv: [...headless(task), '--pure', '--agent', REVIEWER, ...option('--variant', task.effort)],
    env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ ...config, agent }), OPENCODE_DISABLE_PROJECT_CONFIG: '1' },
    ...fromOutside(task, prompt),
  };
}

export const opencode: Agent = {
  title: 'OpenCode',
  package: 'opencode-ai',
  login: 'Run "opencode auth login".',
  reportsDollars: true,
  permissions: 'uses every tool that your settings do not deny, with no sandbox',
  // Without --auto, the first thing that it would ask about ends the call.
  implementer: (task) => ({ argv: [...headless(task), '--auto'] }),
  reviewer,
  reader,
  host: {
    hooks: { file: '.opencode/plugins/rlcr-check.js', source: pluginSource },
    skillsDir: '.agents/skills',
    startWith: 'Use the rlcr-start skill on <plan>',
    advice: [
      'OpenCode has no stop hook, so its agent ends each round with "next". Or let "run --agent opencode" drive it.',
    ],
    shell: { variable: 'OPENCODE', holdsChatId: false },
    refuse: ({ reason }) => ({ decision: 'deny', reason }),
  },
};
