import type { Usage } from '../../../schemas/review.ts';
import type { ModelReader } from '../../audit/model-reader.ts';
import { totalUsage } from '../../loop/rounds/history.ts';

export interface ReaderReport {
  name: string;
  model: string | null;
  calls: number;
  /** Readings that came from the cache. */
  cached: number;
  usage: Usage | null;
  notes: string[];
}

/** `reader` in `audit --json`. */
export function readerOf({ reviewer, calls, cached, usages, uncached }: ModelReader): ReaderReport {
  const { name, model = null } = reviewer;
  return { name, model, calls, cached, usage: totalUsage(usages), notes: uncached ? [uncached] : [] };
}
