import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parsePayload } from '../../lib/authored/qa-payload.ts';
import { Refusal } from '../../lib/loop/problem.ts';
import { importsOf } from '../../lib/qa/inputs/imports.ts';
import { formatQaReceipt, parseQaReceipt } from '../../lib/store/qa/receipt.ts';

const SEEDED = { seed: 8, numRuns: 200 };
const awkward = fc.constantFrom(
  '\n---\n',
  '\n```json\n',
  '\n```\n',
  '\r\n',
  '__proto__',
  '12e4567',
  'null',
  '"',
  '\u2028',
  '\0',
);
const text = fc
  .array(fc.oneof(awkward, fc.string({ unit: 'grapheme' })), { maxLength: 3 })
  .map((parts) => parts.join(''));
const commit = fc.constantFrom('0'.repeat(40), `12e4${'5'.repeat(36)}`, 'a'.repeat(64));
const plain = (shape) => fc.record(shape, { noNullPrototype: true });

const capture = plain({
  ...{ id: text, evidence: text, content: text, definition: text, contract: text, node: text },
  ...{ head: commit, held_at: commit, dirty: fc.boolean(), seconds: fc.option(fc.nat()) },
  result: fc.constantFrom('pass', 'fail', 'blocked'),
  env: fc.constant({ TOKEN: 'digest' }),
  env_files: fc.constant({ '.env': 'digest' }),
  inputs: fc
    .array(fc.tuple(fc.oneof(text, fc.constantFrom('a', 'b', 'c')), fc.constantFrom('1', '2')))
    .map((pairs) => new Map(pairs)),
});
const receipt = plain({
  ...{ schema: fc.constant(1), plan: text, branch: fc.option(text), head: commit, full_run_reason: fc.option(text) },
  outcome: fc.constantFrom('SHIP', 'NA'),
  recorded: fc.array(plain({ id: text, digest: text }), { maxLength: 2 }),
  lines: fc.array(
    plain({ id: text, scenario: text, covers: fc.array(text), suite: fc.boolean(), holds: fc.boolean(), reason: text }),
    {
      maxLength: 2,
    },
  ),
  captures: fc.array(capture, { maxLength: 3 }).map((captures) => new Map(captures.map((one) => [one.id, one]))),
});

function mutated(whole) {
  return fc.tuple(whole, fc.nat(), fc.nat(30), text).map(([source, where, cut, inserted]) => {
    const at = where % source.length;
    return source.slice(0, at) + inserted + source.slice(at + cut);
  });
}

function expectValueOrRefusal(parse) {
  return (source) => {
    try {
      parse(source, 'file');
    } catch (error) {
      expect(error).toBeInstanceOf(Refusal);
    }
  };
}

test('a receipt reads back equal', () => {
  const readsBack = (value, prose) =>
    void expect(parseQaReceipt(formatQaReceipt(value, `# ${prose}`), 'file')).toEqual(value);
  fc.assert(fc.property(receipt, text, readsBack), SEEDED);
});

test('a damaged receipt gives a value or a refusal', () => {
  const stored = receipt.map((value) => formatQaReceipt(value, '# QA'));
  fc.assert(fc.property(mutated(stored), expectValueOrRefusal(parseQaReceipt)), SEEDED);
});

test('a damaged payload gives a value or a refusal', () => {
  const payload = fc.constant(
    '{"scenarios": [{"id": "a", "result": "pass", "evidence": "x"}, {"id": "b", "carried": true}]}',
  );
  fc.assert(fc.property(fc.oneof(mutated(payload), fc.json()), expectValueOrRefusal(parsePayload)), SEEDED);
});

test('a damaged or very deep source gives its imports or a gap', () => {
  const source = fc.constant(`export const b = <T,>(x: T) => import('./b'); const c = require('./c');\n`);
  const keepsFirstOrSaysWhy = (rest) => {
    const { required, gap } = importsOf('file.tsx', `import './a';\n${rest}`);
    expect(required.includes('./a') || gap !== null).toBe(true);
  };
  fc.assert(fc.property(mutated(source), keepsFirstOrSaysWhy), SEEDED);
  keepsFirstOrSaysWhy(`x = ${'1 + '.repeat(10_000)}1`);
});
