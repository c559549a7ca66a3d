import type { Agent, Exit, Question, Report, ReviewerLaunch, Task } from './agent.ts';
import { describeTool, fromOutside, option, writeScratch } from './common.ts';
import { type Failure, kindOf, type Wordings } from './failure.ts';
import { count, type Fields, fields, text } from './json.ts';

const HEADLESS = ['gemini', '--output-format', 'stream-json'];
/** Headless, it refuses to start in a folder that is not trusted. */
const TRUSTED = { GEMINI_CLI_TRUST_WORKSPACE: 'true' };
const NOT_LOGGED_IN = 41;

const WORDINGS: Wordings = [
  [/exhausted your|retry after|RESOURCE_EXHAUSTED/i, 'rate-limit'],
  [/API key (?:not valid|expired)|UNAUTHENTICATED/i, 'login'],
  [/not.found/i, 'refused'],
];

const REVIEWER_SETTINGS = {
  tools: { core: ['read_file', 'glob', 'grep_search', 'list_directory'] },
  hooksConfig: { enabled: false },
  skills: { enabled: false },
  general: { maxAttempts: 3 },
  // Long diffs are kept in a folder that git ignores.
  context: { fileFiltering: { respectGitIgnore: false, respectGeminiIgnore: false } },
};

/** Only a folder's settings can take tools away, so it starts in a folder of ours. */
function reviewer(task: Task, { prompt }: Question): ReviewerLaunch {
  writeScratch(task, '.gemini/settings.json', JSON.stringify(REVIEWER_SETTINGS));
  const { cwd, input } = fromOutside(task, prompt);
  return {
    argv: [
      ...[...HEADLESS, '--include-directories', task.root, '--extensions', 'none'],
      ...['--allowed-mcp-server-names', 'none', ...option('--model', task.model)],
    ],
    // In a message it would take each @word of the diff for a file to attach, and rewrite the text around it.
    env: { ...TRUSTED, GEMINI_SYSTEM_MD: writeScratch(task, 'request.md', input) },
    cwd,
    input: 'Do as your instructions ask, and give the answer in the form that they name.',
  };
}

/** "retry after 3600s", or "reset after 2h30m5s". */
function delayIn(message: string): number | undefined {
  const [, hours = 0, minutes = 0, seconds = 0] =
    /(?:retry|reset) (?:after|in) (?:(\d+)h)?(?:(\d+)m(?!s))?(?:([\d.]+)s)?/i.exec(message) ?? [];
  return (Number(hours) * 60 + Number(minutes)) * 60 + Number(seconds) || undefined;
}

function failureOf(message: string, httpStatus?: unknown): Failure {
  return { kind: kindOf(message, WORDINGS, httpStatus), message, retryAfter: delayIn(message) };
}

function hear(event: Fields, soFar: Report): Partial<Report> | undefined {
  switch (event.type) {
    case 'message': {
      // A message comes in pieces.
      const answer = soFar.answer + text(event.content);
      return event.role === 'assistant' ? { answer, activity: answer, failure: null } : undefined;
    }
    case 'tool_use':
      return { answer: '', activity: describeTool(event.tool_name, event.parameters), failure: null };
    case 'result': {
      const { input_tokens, output_tokens } = fields(event.stats);
      return {
        usage: { input_tokens: count(input_tokens), output_tokens: count(output_tokens), cost_usd: null },
        failure: event.status === 'error' ? failureOf(text(fields(event.error).message)) : null,
      };
    }
    default:
      return undefined;
  }
}

function overhear(line: string): Partial<Report> | undefined {
  const [retry, httpStatus] = /^Attempt \d+ failed with status (\d+)\./.exec(line) ?? [];
  return retry ? { failure: failureOf(retry, httpStatus) } : undefined;
}

/** The HTTP status is only in the exit code, modulo 256. */
function finish({ code, stderr }: Exit, { failure }: Report): Partial<Report> {
  if (code === NOT_LOGGED_IN) return { failure: { kind: 'login', message: stderr } };
  return failure?.kind === 'error' ? { failure: failureOf(failure.message, (code ?? 0) + 256) } : {};
}

export const gemini: Agent = {
  title: 'Gemini CLI',
  package: '@google/gemini-cli',
  login: 'Start "gemini" and sign in, or set GEMINI_API_KEY.',
  reportsDollars: false,
  permissions: 'uses every tool unasked, with no sandbox unless your settings have one',
  // Any narrower mode denies commands as plain as "rm -rf build" and any with $(…) in them.
  implementer: ({ model }) => ({
    argv: [...HEADLESS, '--approval-mode', 'yolo', ...option('--model', model)],
    env: TRUSTED,
  }),
  reviewer,
  reader: () => ({ hear, overhear, finish }),
  host: {
    hooks: {
      file: '.gemini/settings.json',
      events: { stop: 'AfterAgent', 'pre-tool': 'BeforeTool', 'session-start': 'SessionStart' },
      guardedTools: 'write_file|replace|run_shell_command',
      timeoutUnitsPerSecond: 1000,
      offSwitch: ['hooksConfig.enabled', false],
    },
    skillsDir: '.agents/skills',
    startWith: 'Use the rlcr-start skill on <plan>',
    shell: { variable: 'GEMINI_CLI', holdsChatId: false },
    // A headless Gemini waits for ever on "ask".
    refuse: ({ reason }) => ({ decision: 'deny', reason }),
  },
};
