import * as z from 'zod';

/** People write `exempt: wip/*` as readily as a list of one. */
export const strings = z.union([z.array(z.string()), z.string().transform((one) => [one])]);

/** A key with nothing under it is what is left when its children are commented out. */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.preprocess((value) => value ?? {}, z.strictObject(shape));
}
