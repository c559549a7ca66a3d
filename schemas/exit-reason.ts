import * as z from 'zod';
import { exitReason, trigger } from './session.ts';

export const resolution = z.enum(['none', 'cancel-amend-restart', 'decide-and-resume', 'resume', 'restart']);
export type Resolution = z.infer<typeof resolution>;

/** The frontmatter of `exit-reason.md`. */
export const exitReasonFile = z.object({
  schema: z.literal(1),
  session: z.string(),
  reason: exitReason,
  trigger,
  resolution,
  artifacts: z.array(z.string()),
  findings: z.array(z.string()),
  commands: z.array(z.string()),
});
export type ExitReasonFile = z.infer<typeof exitReasonFile>;

/** The frontmatter of `lineage-stub.md`. */
export const lineageStub = z.object({ schema: z.literal(1), session: z.string(), why: z.string() });
