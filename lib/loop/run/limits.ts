import type { Usage } from '../../../schemas/review.ts';
import type { RunSettings } from '../../../schemas/run.ts';
import type { Exit } from '../../../schemas/session.ts';
import { amountIn, secondsIn } from './quantities.ts';

/** A limit that was not set is infinite. */
export interface Limits {
  seconds: number;
  tokens: number;
  dollars: number;
  waitSeconds: number;
  silenceSeconds: number;
}

export type Halt = Pick<Exit, 'reason' | 'trigger' | 'detail'>;

export function limitsOf({ max_time, max_tokens, max_cost, max_wait, max_silence }: RunSettings): Limits {
  const ifSet = (typed: string | number | undefined, read: (typed: string) => number): number =>
    typed === undefined ? Number.POSITIVE_INFINITY : read(String(typed));
  return {
    seconds: ifSet(max_time, secondsIn),
    tokens: ifSet(max_tokens, amountIn),
    dollars: ifSet(max_cost, amountIn),
    waitSeconds: ifSet(max_wait ?? '6h', secondsIn),
    silenceSeconds: ifSet(max_silence ?? '30m', secondsIn),
  };
}

/** Seconds as a flag would take them. */
export function asDuration(seconds: number): string {
  if (seconds < 60) return `${Number(seconds.toFixed(3))}s`;
  const whole = Math.round(seconds);
  const parts = { h: Math.floor(whole / 3600), m: Math.floor(whole / 60) % 60, s: whole % 60 };
  return Object.entries(parts)
    .flatMap(([unit, count]) => (count > 0 ? `${count}${unit}` : []))
    .join('');
}

export function outOfTime({ seconds }: Limits): Halt {
  return { reason: 'budget-exhausted', trigger: 'time', detail: `The limit was ${asDuration(seconds)}.` };
}

export function overspent(spent: Usage, { tokens, dollars }: Limits): Halt | null {
  const [used, cost] = [spent.input_tokens + spent.output_tokens, spent.cost_usd ?? 0];
  const reason = 'budget-exhausted';
  if (cost >= dollars)
    return { reason, trigger: 'cost', detail: `It spent $${Number(cost.toFixed(4))}, and the limit was $${dollars}.` };
  if (used >= tokens) return { reason, trigger: 'tokens', detail: `It used ${used}, and the limit was ${tokens}.` };
  return null;
}
