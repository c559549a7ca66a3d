import * as z from 'zod';
import { section, strings } from './lenient.ts';
import { reviewerSettings } from './reviewer.ts';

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
