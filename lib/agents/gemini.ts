import type { Agent, Exit, Reader, Report } from './agent.ts';
import { describeTool, option } from './common.ts';
import { type Failure, kindOfStatus, secondsIn } from './failure.ts';
import { count, type Fields, fields, text } from './json.ts';

const NOT_LOGGED_IN = 41;

function hear(event: Fields, soFar: Report): Partial<Report> | undefined {
  switch (event.type) {
    case 'message': {
      // A message comes in pieces.
      const answer = soFar.answer + text(event.content);
      return event.role === 'assistant' ? { answer, activity: answer } : undefined;
    }
    case 'tool_use':
      return { answer: '', activity: describeTool(event.tool_name, event.parameters) };
    case 'result': {
      const { input_tokens, output_tokens } = fields(event.stats);
      return {
        usage: { input_tokens: count(input_tokens), output_tokens: count(output_tokens), cost_usd: null },
        failure: event.status === 'error' ? { kind: 'error', message: text(fields(event.error).message) } : null,
      };
    }
    default:
      return undefined;
  }
}

/** The HTTP status is only in the exit code, modulo 256. */
function finish({ code, stderr }: Exit, { failure }: Report): Partial<Report> {
  if (code === NOT_LOGGED_IN) return { failure: { kind: 'login', message: stderr } };
  if (!failure) return {};
  const { message } = failure;
  const kind: Failure['kind'] = /exhausted your|retry after/i.test(message)
    ? 'rate-limit'
    : kindOfStatus((code ?? 0) + 256);
  return { failure: { kind, message, retryAfter: secondsIn(/retry after ([\d.]+)s/i.exec(message)?.[1]) } };
}

export const gemini: Agent = {
  title: 'Gemini CLI',
  package: '@google/gemini-cli',
  login: 'Start "gemini" and sign in, or set GEMINI_API_KEY.',
  reportsDollars: false,
  permissions: 'uses every tool unasked, with no sandbox unless your settings have one',
  implementer: ({ model }) => ({
    argv: ['gemini', '--approval-mode', 'yolo', '--output-format', 'stream-json', ...option('--model', model)],
    env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
  }),
  reader: (): Reader => ({ hear, finish }),
  host: {
    settingsFile: '.gemini/settings.json',
    skillsDir: '.agents/skills',
    startWith: 'Use the rlcr-start skill on <plan>',
    events: { stop: 'AfterAgent', 'pre-tool': 'BeforeTool', 'session-start': 'SessionStart' },
    guardedTools: 'write_file|replace|run_shell_command',
    timeoutUnitsPerSecond: 1000,
    // A headless Gemini waits for ever on "ask".
    refuse: ({ reason }) => ({ decision: 'deny', reason }),
  },
};
