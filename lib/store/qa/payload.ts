import type { QaPayload } from '../../../schemas/qa.ts';
import { parsePayload } from '../../authored/qa-payload.ts';
import { Refusal } from '../../loop/problem.ts';
import { readAuthored, readStandardInput } from '../files.ts';

/** `file` is from `cwd`, and `-` is standard input. */
export async function readPayload(cwd: string, file: string): Promise<QaPayload> {
  if (file === '-') return parsePayload(await readStandardInput('stdin'), 'stdin');
  const text = readAuthored(cwd, file);
  if (text !== null) return parsePayload(text, file);
  const fix = 'Give the path of a JSON file, from the current folder, or - for standard input.';
  throw new Refusal({ code: 'payload-missing', file, message: 'There is no such file.', fix });
}
