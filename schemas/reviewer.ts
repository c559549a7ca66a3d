import * as z from 'zod';
import { section, strings } from './lenient.ts';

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

/** The config's `reviewer`: a name, or any of the settings. */
export const reviewerConfig = z.preprocess(
  (value) => (typeof value === 'string' ? { name: value } : value),
  section(reviewerSettings.partial().shape),
);

/** The config's `review`: what every review of this repository is told and shown. */
export const reviewStandards = section({
  guidelines: strings.default([]),
  exclude: strings.default([]),
  diff: z.enum(['round', 'whole']).optional(),
});
