import * as z from 'zod';

export const reviewerName = z.enum(['checks', 'command', 'codex', 'claude']);

export type ReviewerName = z.infer<typeof reviewerName>;

/** A reviewer with every choice made. */
export const reviewerSettings = z.object({
  name: reviewerName,
  command: z.string().min(1).optional(),
  model: z.string().min(1).optional(),
  effort: z.string().min(1).optional(),
  /** Seconds that one call may take. */
  timeout: z.number().positive(),
});

export type ReviewerSettings = z.infer<typeof reviewerSettings>;
