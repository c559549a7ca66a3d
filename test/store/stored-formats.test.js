// What schema 1 stored must open, whole, in every later release. Never edit these fixtures: add a folder for a new schema.
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseConfig } from '../../lib/authored/config.ts';
import { parseJson } from '../../lib/authored/data.ts';
import { parseStored } from '../../lib/store/frontmatter.ts';
import { parseLessons } from '../../lib/store/lessons.ts';
import { parseQaReceipt } from '../../lib/store/qa/receipt.ts';
import { parseReceipt } from '../../lib/store/receipts.ts';
import { parseState } from '../../lib/store/state.ts';
import { exitReasonFile } from '../../schemas/exit-reason.ts';
import { journalEntry } from '../../schemas/journal.ts';
import { frontmatter } from '../support/loop.js';
import { PROJECT } from '../support/world.js';

const DIR = `${PROJECT}test/fixtures/schema-1`;
const ORIGIN = { file: 'fixture', code: 'corrupt', fix: '' };
const withLedger = (text) => ({ ...frontmatter(text), ...JSON.parse(/\n```json\n([\s\S]*)\n```\n$/.exec(text)[1]) });

test.each([
  ['state.md', (text) => parseState(text, ORIGIN), withLedger],
  ['exit-reason.md', (text) => parseStored(text, exitReasonFile, ORIGIN).data, frontmatter],
  ['receipts/', (text) => parseReceipt(text, 'fixture'), frontmatter],
  ['qa/', (text) => parseQaReceipt(text, 'fixture'), frontmatter],
  ['journal/', (text) => parseJson(text, journalEntry, ORIGIN), JSON.parse],
  ['lessons.md', parseLessons, (text) => frontmatter(text).lessons],
  ['config.yaml', parseConfig, () => ({ max_rounds: 9, push: { exempt: ['tmp/*'] } })],
])('%s opens with all that it holds', (name, open, holds) => {
  const files = readdirSync(DIR, { recursive: true }).filter((file) => file.includes(name));
  expect(files).not.toEqual([]);
  for (const text of files.map((file) => readFileSync(`${DIR}/${file}`, 'utf8')))
    expect(open(text)).toMatchObject(holds(text));
});
