import type { Usage } from '../../schemas/review.ts';
import { fields, text } from './json.ts';

/** A flag with its value, or nothing if there is no value. */
export function option(flag: string, value: string | number | undefined): string[] {
  return value === undefined ? [] : [flag, String(value)];
}

export function addUsage(soFar: Usage | undefined, more: Usage): Usage {
  return {
    input_tokens: (soFar?.input_tokens ?? 0) + more.input_tokens,
    output_tokens: (soFar?.output_tokens ?? 0) + more.output_tokens,
    cost_usd: more.cost_usd === null ? (soFar?.cost_usd ?? null) : (soFar?.cost_usd ?? 0) + more.cost_usd,
  };
}

/** A tool call in a few words: its name, and its command or file. */
export function describeTool(name: unknown, input: unknown): string {
  const { command, file_path, filePath, path, pattern } = fields(input);
  return `${text(name)} ${text(command ?? file_path ?? filePath ?? pattern ?? path)}`.trim();
}
