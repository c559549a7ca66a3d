import type { Repo } from '../git/repo.ts';
import type { Emit } from '../loop/run/events.ts';
import type { Meter } from './meter.ts';

/** One plan's part of a run. */
export interface Job {
  repo: Repo;
  meter: Meter;
  emit: Emit;
}
