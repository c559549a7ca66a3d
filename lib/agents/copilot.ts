import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent, Reader, Report, Task } from './agent.ts';
import { addUsage, describeTool, option } from './common.ts';
import { type Failure, kindOfStatus } from './failure.ts';
import { count, type Fields, fields, list, parseFields, text } from './json.ts';

const KINDS: Record<string, Failure['kind']> = { rate_limit: 'rate-limit', authentication: 'login', quota: 'refused' };

/** Its events have no tokens. */
function usageFile({ scratch }: Task): string {
  return join(scratch, 'usage.json');
}

function hear(event: Fields): Partial<Report> | undefined {
  const data = fields(event.data);
  switch (event.type) {
    case 'assistant.message':
      return { answer: text(data.content), activity: text(data.content), failure: null };
    case 'tool.execution_start':
      return { activity: describeTool(data.toolName, data.arguments) };
    case 'session.error': {
      const kind = KINDS[text(data.errorType)] ?? kindOfStatus(data.statusCode);
      return { failure: { kind, message: text(data.message) } };
    }
    default:
      return undefined;
  }
}

function readUsage(file: string): Report['usage'] {
  const { modelMetrics } = parseFields(existsSync(file) ? readFileSync(file, 'utf8') : '');
  return list(Object.values(fields(modelMetrics)))
    .map(({ usage }) => fields(usage))
    .map((usage) => ({
      input_tokens: count(usage.inputTokens),
      output_tokens: count(usage.outputTokens),
      cost_usd: null,
    }))
    .reduce<Report['usage']>(addUsage, undefined);
}

export const copilot: Agent = {
  title: 'Copilot CLI',
  package: '@github/copilot',
  login: 'Run "copilot login", or set COPILOT_GITHUB_TOKEN.',
  reportsDollars: false,
  permissions: 'uses every tool unasked, with no sandbox unless your settings have one',
  implementer: (task) => ({
    argv: [
      ...['copilot', '--allow-all-tools', '--no-ask-user', '--output-format', 'json'],
      ...['--usage-output-file', usageFile(task), ...option('--model', task.model)],
    ],
    env: { GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS: 'true' },
  }),
  reader: (task): Reader => ({ hear, finish: () => ({ usage: readUsage(usageFile(task)) }) }),
};
