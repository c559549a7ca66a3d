import { stringify } from 'yaml';
import type * as z from 'zod';
import { type Origin, parseYaml } from '../authored/data.ts';
import { Refusal } from '../loop/problem.ts';
import { splitFrontmatter } from '../markdown/frontmatter.ts';

/** Reads the frontmatter of a file that the tool wrote. */
export function parseStored<Value>(
  text: string,
  schema: z.ZodType<Value>,
  origin: Origin,
): { data: Value; body: string } {
  const parts = splitFrontmatter(text);
  if (!parts)
    throw new Refusal({ ...origin, line: 1, message: 'The file is corrupt or cut off: it has no whole frontmatter.' });
  return { data: parseYaml(parts.yaml, schema, { ...origin, line: 2 }), body: parts.body };
}

/** Text that spans lines is written in quotes on one line, so that no text can end the frontmatter. */
export function withFrontmatter(data: object, body: string): string {
  const yaml = stringify(data, {
    lineWidth: 0,
    blockQuote: false,
    doubleQuotedAsJSON: true,
    aliasDuplicateObjects: false,
    compat: 'yaml-1.1',
  });
  return `---\n${yaml}---\n\n${body.trim()}\n`;
}
