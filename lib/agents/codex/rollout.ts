import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { readIfThere } from '../common.ts';
import { type Fields, fields, parseFields } from '../json.ts';

/** Codex files its record of a call by the local date on which that began. */
function rolloutFile(thread: string, began: Date): string | undefined {
  const day = [began.getFullYear(), began.getMonth() + 1, began.getDate()].map((n) => String(n).padStart(2, '0'));
  const dir = join(process.env.CODEX_HOME ?? join(homedir(), '.codex'), 'sessions', ...day);
  try {
    const name = readdirSync(dir).find((file) => file.endsWith(`-${thread}.jsonl`));
    return name && join(dir, name);
  } catch {
    return undefined;
  }
}

/** A call that fails or is ended prints no usage, but its record has the total after each answer of the model. */
export function recordedTokens(thread: string, began: Date): Fields | undefined {
  const file = rolloutFile(thread, began);
  const line =
    file &&
    readIfThere(file)
      .split('\n')
      .findLast((one) => one.includes('"total_token_usage":'));
  return line ? fields(fields(fields(parseFields(line).payload).info).total_token_usage) : undefined;
}
