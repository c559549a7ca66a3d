import type { Agent, Reader, Report } from './agent.ts';
import { addUsage, describeTool, option } from './common.ts';
import { kindOfStatus, secondsIn } from './failure.ts';
import { count, type Fields, fields, text } from './json.ts';

function hear(event: Fields, soFar: Report): Partial<Report> | undefined {
  const part = fields(event.part);
  switch (event.type) {
    case 'text':
      return { answer: text(part.text), activity: text(part.text) };
    case 'tool_use':
      return { activity: describeTool(part.tool, fields(part.state).input) };
    case 'step_finish': {
      const { input, output, reasoning, cache } = fields(part.tokens);
      const step = {
        input_tokens: count(input) + count(fields(cache).read) + count(fields(cache).write),
        output_tokens: count(output) + count(reasoning),
        cost_usd: count(part.cost),
      };
      return { usage: addUsage(soFar.usage, step), failure: null };
    }
    case 'error': {
      const { message, statusCode, responseHeaders } = fields(fields(event.error).data);
      const retryAfter = secondsIn(fields(responseHeaders)['retry-after']);
      return { failure: { kind: kindOfStatus(statusCode), message: text(message), retryAfter } };
    }
    default:
      return undefined;
  }
}

export const opencode: Agent = {
  title: 'OpenCode',
  package: 'opencode-ai',
  login: 'Run "opencode auth login".',
  reportsDollars: true,
  permissions: 'uses every tool that your settings do not deny, with no sandbox',
  implementer: ({ model }) => ({
    argv: ['opencode', 'run', '--format', 'json', '--auto', '--title', 'rlcr-check', ...option('--model', model)],
  }),
  reader: (): Reader => ({ hear }),
};
