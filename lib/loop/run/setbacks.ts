import type { Halt } from './limits.ts';

/** Why an implementer's call ended early. */
export interface Setback {
  kind: 'rate-limit' | 'login' | 'refused' | 'error' | 'silence' | 'flood';
  /** What happened, followed by the agent's own words. */
  cause: string;
  /** Seconds until a rate limit ends, if the agent says. */
  retryAfter?: number;
}

/** How many setbacks in a row halt the session when the last is of this kind. A rate limit is waited out first. */
const RESPONSES: Record<Setback['kind'], { after: number; trigger: Halt['trigger'] }> = {
  'rate-limit': { after: 1, trigger: 'agent-rate-limit' },
  login: { after: 1, trigger: 'agent-login' },
  refused: { after: 1, trigger: 'agent-failed' },
  error: { after: 3, trigger: 'agent-failed' },
  silence: { after: 2, trigger: 'agent-silent' },
  flood: { after: 2, trigger: 'agent-failed' },
};

const FIRST_PAUSE_SECONDS = 5;
const LONGEST_PAUSE_SECONDS = 600;

/** Null while a fresh agent is worth another try. */
export function haltFor({ kind, cause }: Setback, inARow: number): Halt | null {
  const { after, trigger } = RESPONSES[kind];
  return inARow < after ? null : { reason: 'stalled', trigger, detail: cause };
}

/** The seconds to wait for something whose end is unknown, after so many earlier waits for it. */
export function backoff(earlierWaits: number): number {
  return Math.min(FIRST_PAUSE_SECONDS * 2 ** earlierWaits, LONGEST_PAUSE_SECONDS);
}

/** The seconds to wait for a rate limit, or null if it outlasts the seconds that are left for waiting. */
export function rateLimitPause(retryAfter: number | null, earlierWaits: number, left: number): number | null {
  if (left <= 0 || (retryAfter ?? 0) > left) return null;
  // A service that keeps naming a short delay is asked less and less often too.
  const pause = retryAfter === null ? backoff(earlierWaits) : Math.max(retryAfter, 1, backoff(earlierWaits) / 20);
  return Math.min(pause, left);
}
