import { type QaPayload, qaPayload } from '../../schemas/qa.ts';
import { parseJson } from './data.ts';

const SHAPE = '{"scenarios": [{"id": "…", "result": "pass", "evidence": "…"}, {"id": "…", "carried": true}]}';

export function parsePayload(text: string, file: string): QaPayload {
  return parseJson(text, qaPayload, {
    file,
    code: 'payload-invalid',
    fix: `Write it as ${SHAPE}, keys in lower case.`,
  });
}
