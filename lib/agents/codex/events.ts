import type { Reader, Report } from '../agent.ts';
import { type Failure, kindOf, secondsUntil, type Wordings } from '../failure.ts';
import { count, type Fields, fields, list, text } from '../json.ts';
import { recordedTokens } from './rollout.ts';

const MINUTE_MS = 60_000;

/** Its failures have no code, only these words. */
const WORDINGS: Wordings = [
  [/hit your usage limit|at capacity|rate limit/i, 'rate-limit'],
  [/quota exceeded|model_not_found|model is not supported/i, 'refused'],
  [/missing environment variable|(?:log|sign) in again/i, 'login'],
];

/** "try again at 9:24 PM", or "at Dec 29th, 2026 7:24 PM": local time, with the seconds cut off. */
function secondsToReset(message: string): number | undefined {
  const [, day, time] = /try again at (?:(\w+ \d+)\w*, (?=\d{4} ))?((?:\d{4} )?\d+:\d+\s[AP]M)/i.exec(message) ?? [];
  return secondsUntil(Date.parse(`${day ?? new Date().toDateString()} ${time}`) + MINUTE_MS);
}

function failureOf(message: string): Failure {
  const kind = kindOf(message, WORDINGS, /status:? (\d{3})/.exec(message)?.[1]);
  return { kind, message, retryAfter: secondsToReset(message) };
}

function usageOf({ input_tokens, output_tokens }: Fields): Report['usage'] {
  return { input_tokens: count(input_tokens), output_tokens: count(output_tokens), cost_usd: null };
}

/** An item of type "error" is only a warning. Any other shows that the model answers. */
function hearItem({ type, text: said, command, changes }: Fields, soFar: Report): Partial<Report> | undefined {
  if (type === 'error') return undefined;
  const edits = list(changes).map(({ path }) => `edit ${text(path)}`);
  return {
    activity: text(said) || text(command) || edits.join(', ') || soFar.activity,
    answer: type === 'agent_message' ? text(said) : soFar.answer,
    failure: null,
  };
}

function hear({ type, item, usage, message, error }: Fields, soFar: Report): Partial<Report> | undefined {
  switch (type) {
    case 'item.started':
    case 'item.completed':
      return hearItem(fields(item), soFar);
    case 'turn.completed':
      return { usage: usageOf(fields(usage)), failure: null };
    case 'error':
    case 'turn.failed':
      return { failure: failureOf(text(message ?? fields(error).message)) };
    default:
      return undefined;
  }
}

export function reader(): Reader {
  const began = new Date();
  let thread = '';
  return {
    hear(event, soFar) {
      thread ||= text(event.thread_id);
      return hear(event, soFar);
    },
    finish(_, { usage }) {
      const tokens = usage ? undefined : recordedTokens(thread, began);
      return tokens ? { usage: usageOf(tokens) } : {};
    },
  };
}
