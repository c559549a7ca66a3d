import type { Reader, Report } from '../agent.ts';
import { type Failure, kindOfStatus, secondsUntil } from '../failure.ts';
import { count, type Fields, fields, list, text } from '../json.ts';

const MINUTE_MS = 60_000;

/** Its failures have no code, only these words. */
const KINDS: [RegExp, Failure['kind']][] = [
  [/hit your usage limit|at capacity|rate limit/i, 'rate-limit'],
  [/quota exceeded|model_not_found|invalid_request_error/i, 'refused'],
  [/missing environment variable|(?:log|sign) in again/i, 'login'],
];

/** "try again at 9:24 PM", or "at Dec 29th, 2026 7:24 PM": local time, with the seconds cut off. */
function secondsToReset(message: string): number | undefined {
  const [, day, time] = /try again at (?:(\w+ \d+)\w*, (?=\d{4} ))?((?:\d{4} )?\d+:\d+\s[AP]M)/i.exec(message) ?? [];
  return secondsUntil(Date.parse(`${day ?? new Date().toDateString()} ${time}`) + MINUTE_MS);
}

function failureOf(message: string): Failure {
  const kind = KINDS.find(([words]) => words.test(message))?.[1] ?? kindOfStatus(/status:? (\d{3})/.exec(message)?.[1]);
  return { kind, message, retryAfter: secondsToReset(message) };
}

function hearItem({ type, text: said, command, changes }: Fields): Partial<Report> | undefined {
  if (type === 'agent_message') return { activity: text(said), answer: text(said), failure: null };
  const files = list(changes).map(({ path }) => `edit ${text(path)}`);
  const activity = text(command) || files.join(', ');
  return activity ? { activity, failure: null } : undefined;
}

export function reader(): Reader {
  return {
    hear({ type, item, usage, message, error }) {
      switch (type) {
        case 'item.started':
        case 'item.completed':
          return hearItem(fields(item));
        case 'turn.completed': {
          const { input_tokens, output_tokens } = fields(usage);
          return {
            usage: { input_tokens: count(input_tokens), output_tokens: count(output_tokens), cost_usd: null },
            failure: null,
          };
        }
        case 'error':
        case 'turn.failed':
          return { failure: failureOf(text(message ?? fields(error).message)) };
        default:
          return undefined;
      }
    },
  };
}
