import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT } from '../support/world.js';

// Invented Humanize sessions, each with model-labelled answers in expected.json. The second set has longer reviews.
export const CASES = join(PROJECT, 'test/fixtures/humanize');
export const SESSIONS = join(PROJECT, 'test/fixtures/humanize-long');

/** A session's markdown files, as a map to write under another folder. */
export function filesOf(dir, under, save = (text) => text) {
  const names = readdirSync(dir).filter((name) => name.endsWith('.md'));
  return Object.fromEntries(names.map((name) => [`${under}/${name}`, save(readFileSync(join(dir, name), 'utf8'))]));
}
