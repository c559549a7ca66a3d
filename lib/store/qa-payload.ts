import { type QaPayload, qaPayload } from '../../schemas/qa.ts';
import { Refusal } from '../loop/problem.ts';
import { MAX_BYTES, tooLarge } from '../markdown/limits.ts';
import { parseJson } from './data.ts';
import { decode, readAuthored } from './files.ts';

const SHAPE = '{"scenarios": [{"id": "…", "result": "pass", "evidence": "…"}, {"id": "…", "carried": true}]}';

export function parsePayload(text: string, file: string): QaPayload {
  return parseJson(text, qaPayload, {
    file,
    code: 'payload-invalid',
    fix: `Write it as ${SHAPE}, keys in lower case.`,
  });
}

async function readStandardInput(file: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size > MAX_BYTES) throw tooLarge(file, size);
    chunks.push(chunk);
  }
  return decode(Buffer.concat(chunks), file);
}

/** `file` is from `cwd`, and `-` is standard input. */
export async function readPayload(cwd: string, file: string): Promise<QaPayload> {
  if (file === '-') return parsePayload(await readStandardInput('stdin'), 'stdin');
  const text = readAuthored(cwd, file);
  if (text !== null) return parsePayload(text, file);
  const fix = 'Give the path of a JSON file, from the current folder, or - for standard input.';
  throw new Refusal({ code: 'payload-missing', file, message: 'There is no such file.', fix });
}
