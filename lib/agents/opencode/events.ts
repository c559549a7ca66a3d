import type { Reader, Report } from '../agent.ts';
import { addUsage, describeTool } from '../common.ts';
import { kindOf, kindOfStatus, secondsIn, type Wordings } from '../failure.ts';
import { count, type Fields, fields, text } from '../json.ts';

/** Its log has the provider's words, and no status. */
const WORDINGS: Wordings = [
  [/rate.?limit|usage limit|too many requests|overloaded|\b[45]29\b/i, 'rate-limit'],
  [/api key|unauthori[sz]ed/i, 'login'],
];
const NO_MODEL = 'It has no such model, or is not logged in to its provider. See "opencode models".';

function usageOf({ tokens, cost }: Fields, soFar: Report): Report['usage'] {
  const { input, output, reasoning, cache } = fields(tokens);
  return addUsage(soFar.usage, {
    input_tokens: count(input) + count(fields(cache).read) + count(fields(cache).write),
    output_tokens: count(output) + count(reasoning),
    cost_usd: count(cost),
  });
}

function hearError({ name, data }: Fields, soFar: Report): Partial<Report> | undefined {
  // This one only points to the log.
  if (name === 'UnknownError' && soFar.failure) return undefined;
  const { message, statusCode, responseHeaders } = fields(data);
  const kind = name === 'ProviderAuthError' ? 'login' : kindOfStatus(statusCode);
  const retryAfter = secondsIn(fields(responseHeaders)['retry-after']);
  return { failure: { kind, message: text(message) || text(name), retryAfter } };
}

function hear(event: Fields, soFar: Report): Partial<Report> | undefined {
  const part = fields(event.part);
  switch (event.type) {
    case 'step_start':
      return { failure: null };
    case 'text':
      return { answer: text(part.text), activity: text(part.text) };
    case 'tool_use':
      return { activity: describeTool(part.tool, fields(part.state).input) };
    case 'step_finish':
      return { usage: usageOf(part, soFar) };
    case 'error':
      return hearError(fields(event.error), soFar);
    default:
      return undefined;
  }
}

/** While it sleeps on a rate limit, only its log says so. */
function overhear(line: string): Partial<Report> | undefined {
  const [noModel] = /Model not found: [^\s"\\]+/.exec(line) ?? [];
  if (noModel) return { failure: { kind: 'refused', message: `${noModel} ${NO_MODEL}` } };
  const message = /message="stream error".* small=false .* error\.error="(.*)"/.exec(line)?.[1];
  return message ? { failure: { kind: kindOf(message, WORDINGS), message } } : undefined;
}

/** The log and the events are two streams, so a line of the log may come late. */
export function reader(): Reader {
  let hasFailed = false;
  return {
    hear(event, soFar) {
      const change = hear(event, soFar);
      hasFailed ||= event.type === 'error' && fields(event.error).name !== 'UnknownError';
      return change;
    },
    overhear: (line) => (hasFailed ? undefined : overhear(line)),
    finish: ({ code }) => (code === 0 && !hasFailed ? { failure: null } : {}),
  };
}
