import { setMaxListeners } from 'node:events';
import type { Usage } from '../../schemas/review.ts';
import { addUsage } from '../agents/common.ts';
import { type Halt, type Limits, outOfTime, overspent } from '../loop/run/limits.ts';
import { LONGEST_TIMER_MS } from '../process/run.ts';

export const NO_USAGE: Usage = { input_tokens: 0, output_tokens: 0, cost_usd: null };

/** The session must halt: the run has reached a limit, or its agent cannot go on. */
export class Halted extends Error {
  readonly halt: Halt;

  constructor(halt: Halt) {
    super(halt.detail);
    this.halt = halt;
  }
}

/** The operator ended the run. Its sessions stay as they are. */
export class Interrupted extends Error {}

/** What one run has spent, over all its plans and agents. Its signal ends whatever is running. */
export class Meter {
  readonly limits: Limits;
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  #spent = NO_USAGE;

  constructor(limits: Limits, interruption: AbortSignal) {
    this.limits = limits;
    setMaxListeners(0, this.signal);
    const interrupt = (): void => this.#controller.abort(new Interrupted());
    if (interruption.aborted) interrupt();
    interruption.addEventListener('abort', interrupt);
    const timeUp = (): void => this.#controller.abort(new Halted(outOfTime(limits)));
    setTimeout(timeUp, Math.min(limits.seconds * 1000, LONGEST_TIMER_MS)).unref();
  }

  get dollarsLeft(): number | undefined {
    return Number.isFinite(this.limits.dollars) ? this.limits.dollars - (this.#spent.cost_usd ?? 0) : undefined;
  }

  /** Gives the new total. */
  add(usage: Usage): Usage {
    this.#spent = addUsage(this.#spent, usage);
    const halt = overspent(this.#spent, this.limits);
    if (halt) this.#controller.abort(new Halted(halt));
    return this.#spent;
  }
}
