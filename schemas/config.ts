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

/** People write `exempt: wip/*` as readily as a list of one. */
export const strings = z.union([z.array(z.string()), z.string().transform((one) => [one])]);

/** A key with nothing under it is what is left when its children are commented out. */
function section<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.preprocess((value) => value ?? {}, z.strictObject(shape));
}

export const config = z.strictObject({
  schema: z.literal(1).default(1),
  reviewer: z.preprocess(
    (value) => (typeof value === 'string' ? { name: value } : value),
    section(reviewerSettings.partial().shape),
  ),
  max_rounds: z.int().positive().default(25),
  /** Minutes that an agent may say it is waiting before its stops are checked again. */
  max_wait: z.number().positive().default(120),
  on_halt: z.string().optional(),
  push: section({
    require: z.enum(['sessions', 'always']).default('sessions'),
    exempt: strings.default(['wip/*']),
    rebased: z.boolean().default(true),
  }),
  qa: section({
    ignore: strings.optional(),
    full_run_on: strings.optional(),
  }),
});
export type Config = z.infer<typeof config>;
