import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Usage } from '../../schemas/review.ts';
import type { Task } from './agent.ts';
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

/** Empty if there is no such file. */
export function readIfThere(path: string): string {
  return existsSync(path) ? readFileSync(path, 'utf8') : '';
}

/** Writes a file that lasts as long as the call, and gives its path. */
export function writeScratch({ scratch }: Task, file: string, content: string): string {
  const path = join(scratch, file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

/** Starts a reviewer outside the repository, where it finds none of the settings and hooks that the implementer can edit. */
export function fromOutside({ root, scratch }: Task, prompt: string): { cwd: string; input: string } {
  const where = `The repository is at ${root}, which is not your working directory. Paths below are relative to the repository. Give your tools absolute paths, for searches too.`;
  return { cwd: scratch, input: `${where}\n\n${prompt}` };
}
