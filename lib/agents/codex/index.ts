import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { unique } from '../../loop/lists.ts';
import type { Agent, Launch, Question, Task } from '../agent.ts';
import { option, writeScratch } from '../common.ts';
import { COMMON_EVENTS, permission } from '../host.ts';
import { reader } from './events.ts';
import { INTERACTIVE_LAUNCH, sandboxFlags } from './sandbox.ts';

/** Codex's own default is low. */
const REVIEW_EFFORT = 'high';
/** A rule that allows a command would run it outside the sandbox. */
const READ_ONLY = ['-s', 'read-only', '--ignore-rules'];
const PROJECT_SKILL_DIRS = ['.agents/skills', '.codex/skills'];

/** A JSON string is a TOML string too. */
const toml = JSON.stringify;

function exec({ model }: Task, flags: string[], settings: string[] = []): Launch {
  return {
    argv: [
      ...['codex', 'exec', '--json', '--disable', 'unbounded_connection_retries', ...flags],
      ...['approval_policy="never"', ...settings].flatMap((setting) => ['-c', setting]),
      ...[...option('--model', model), '-'],
    ],
  };
}

function projectSkills(root: string): string[] {
  return PROJECT_SKILL_DIRS.map((dir) => join(root, dir))
    .filter((dir) => existsSync(`${dir}/`))
    .flatMap((dir) => readdirSync(dir, { recursive: true, encoding: 'utf8' }).map((file) => join(dir, file)))
    .filter((file) => basename(file) === 'SKILL.md');
}

/** Shuts out what the implementer can edit: AGENTS.md, `.codex/`, and skills, which a `$name` in a summary would load. */
function unsteered({ root, gitDirs: [commonDir = root] }: Task): string[] {
  // A linked work tree has the trust of its main checkout.
  const projects = unique([root, dirname(commonDir)]).map((dir) => `${toml(dir)}={trust_level="untrusted"}`);
  const skills = projectSkills(root).map((path) => `{path=${toml(path)},enabled=false}`);
  return [
    'project_doc_max_bytes=0',
    `projects={${projects.join(',')}}`,
    ...(skills.length > 0 ? [`skills.config=[${skills.join(',')}]`] : []),
  ];
}

function reviewer(task: Task, { answerSchema }: Question): Launch {
  const schema = ['--output-schema', writeScratch(task, 'schema.json', answerSchema({ strict: true }))];
  return exec(
    task,
    ['--ephemeral', '--skip-git-repo-check', '--disable', 'hooks', ...READ_ONLY, ...schema],
    [`model_reasoning_effort=${toml(task.effort ?? REVIEW_EFFORT)}`, ...unsteered(task)],
  );
}

export const codex: Agent = {
  title: 'Codex',
  package: '@openai/codex',
  login: 'Run "codex login", or set the key that its config.toml names.',
  reportsDollars: false,
  permissions: "works in its workspace-write sandbox, where it can write to this work tree and git's folders",
  implementer: (task) => exec(task, sandboxFlags(task.gitDirs)),
  reviewer,
  reader,
  host: {
    hooks: {
      file: '.codex/hooks.json',
      events: COMMON_EVENTS,
      guardedTools: 'apply_patch|Write|Edit|Bash',
      timeoutUnitsPerSecond: 1,
    },
    skillsDir: '.agents/skills',
    startWith: '$rlcr-start <plan>',
    advice: [
      'Codex skips hooks in silence until you approve the folder and each hook, and its sandbox cannot commit. Start it with:',
      `    ${INTERACTIVE_LAUNCH}`,
    ],
    shell: { variable: 'CODEX_SESSION_ID', holdsChatId: true },
    examine: async (place) => (await import('./checks.ts')).examineCodex(place),
    // Codex counts "ask" as a failed hook, and runs the tool.
    refuse: ({ reason }) => permission('deny', reason),
  },
};
