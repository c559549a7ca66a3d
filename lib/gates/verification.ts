import type { Problem } from '../loop/problem.ts';

/** What `verify --json` prints and `verify()` returns. */
export interface Verification {
  covered: boolean;
  commit: string;
  match: 'exact' | 'rebased' | null;
  /** The receipt that covers the commit, or else the newest one. */
  receipt: string | null;
  /** Where the commit departs from that receipt. */
  paths: string[];
  problems: Problem[];
}
