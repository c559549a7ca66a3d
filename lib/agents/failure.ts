/** Why a call to an agent failed. */
export interface Failure {
  /**
   * `rate-limit`: the service says to come back later. `login`: it does not know the user.
   * `refused`: asking again cannot help, as with an unknown model or no credit. `error`: anything else.
   */
  kind: 'rate-limit' | 'login' | 'refused' | 'error';
  /** The CLI's own words. */
  message: string;
  /** Seconds until a rate limit ends, if the CLI says. */
  retryAfter?: number;
}

const KINDS: Record<number, Failure['kind']> = {
  401: 'login',
  402: 'refused',
  403: 'login',
  404: 'refused',
  429: 'rate-limit',
  503: 'rate-limit',
  529: 'rate-limit',
};

/** EX_TEMPFAIL of sysexits.h. */
const TRY_LATER = 75;

export function kindOfStatus(httpStatus: unknown): Failure['kind'] {
  return KINDS[Number(httpStatus)] ?? 'error';
}

/** What a CLI's messages mean, where they come with no code. */
export type Wordings = [RegExp, Failure['kind']][];

export function kindOf(message: string, wordings: Wordings, httpStatus?: unknown): Failure['kind'] {
  return wordings.find(([words]) => words.test(message))?.[1] ?? kindOfStatus(httpStatus);
}

export function secondsIn(value: unknown): number | undefined {
  const seconds = Number.parseFloat(String(value));
  return seconds >= 0 ? seconds : undefined;
}

/** Undefined for a time that is past or unknown. */
export function secondsUntil(epochMs: number): number | undefined {
  return epochMs > Date.now() ? Math.ceil((epochMs - Date.now()) / 1000) : undefined;
}

/** The rate limit that a user's own command signals: exit code 75, and `Retry-After: <seconds>` on stderr if it knows. */
export function rateLimitOfCommand({ code, stderr }: { code: number | null; stderr: string }): Failure | null {
  if (code !== TRY_LATER) return null;
  const seconds = [...stderr.matchAll(/\bRetry-After:[ \t]*(\d+(?:\.\d+)?)/gi)].at(-1)?.[1];
  return { kind: 'rate-limit', message: stderr.trim(), retryAfter: secondsIn(seconds) };
}
