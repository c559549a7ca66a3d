import * as z from 'zod';
import { change, receipt } from './receipt.ts';
import { reviewerSettings } from './reviewer.ts';
import { exitReason, lock, sessionHeader } from './session.ts';

/** What the push gate and a restart need of a session, kept where `git clean` and other work trees cannot lose it. */
export const journalEntry = z.object({
  schema: z.literal(1),
  id: z.string(),
  started_at: z.string(),
  work_tree: z.string(),
  branch: z.string().nullable(),
  plan: z.string(),
  locks: z.array(lock),
  lock_semantic: sessionHeader.shape.lock_semantic,
  reviewer: reviewerSettings,
  next_finding: z.int(),
  open: z.boolean(),
  verdict: exitReason.nullable(),
  base: z.string(),
  start_head: z.string(),
  head: z.string(),
  /** Every commit that the session made or inherited. While it is open, the gate asks git instead. */
  commits: z.array(z.string()),
  /** What an unaccepted session itself changed, which gives away its work in a cherry-pick or a squash. */
  changes: z.array(change),
  receipt: receipt.nullable(),
  /** The last tip that the gate let through. The push may yet fail, so a later one confirms that it arrived. */
  pushed: z.object({ tip: z.string(), accepted: z.boolean(), confirmed: z.boolean() }).nullable(),
});
export type JournalEntry = z.infer<typeof journalEntry>;
