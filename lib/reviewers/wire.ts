import * as z from 'zod';
import { review } from '../../schemas/review.ts';

/**
 * The review's JSON Schema as the CLIs take it. OpenAI's strict mode wants every key required, no other allowed,
 * and no `default`. Claude refuses a `$schema` that names a recent draft.
 */
export function answerSchema({ strict }: { strict: boolean }): string {
  const { $schema: _, ...schema } = z.toJSONSchema(review, {
    io: 'output',
    override: ({ jsonSchema }) => {
      delete jsonSchema.default;
      delete jsonSchema.minLength;
      if (strict && jsonSchema.properties) jsonSchema.required = Object.keys(jsonSchema.properties);
    },
  });
  return JSON.stringify(schema);
}
