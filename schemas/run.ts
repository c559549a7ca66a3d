import * as z from 'zod';
import { section } from './lenient.ts';

/** The config's `run`: defaults for the flags of that command. */
export const runSettings = section({
  /** A command that prepares a new work tree. */
  setup: z.string().min(1).optional(),
});
