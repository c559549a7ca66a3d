import * as z from 'zod';

/** People write `exempt: wip/*` as readily as a list of one. */
export const strings = z.union([z.array(z.string()), z.string().transform((one) => [one])]);

/**
 * A map that may also be written in short forms, which `expand` spells out.
 * Its JSON Schema cannot see through `expand`, so it is told their types, or editors would mark them as errors.
 */
export function abbreviated<Schema extends z.ZodType>(
  schema: Schema,
  shortForms: ('string' | 'boolean' | 'null')[],
  expand: (value: unknown) => unknown,
) {
  return z.preprocess(expand, schema).meta({ type: ['object', ...shortForms] });
}

/** A key with nothing under it is what is left when its children are commented out. */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  return abbreviated(z.strictObject(shape), ['null'], (value) => value ?? {}).prefault({});
}
