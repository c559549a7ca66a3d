import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { auditSession } from '../../lib/audit/audit.ts';
import { PROJECT } from '../support/world.js';

// Invented Humanize sessions, each with model-labelled answers in expected.json. The second set has longer reviews.
export const CASES = join(PROJECT, 'test/fixtures/humanize');
export const SESSIONS = join(PROJECT, 'test/fixtures/humanize-long');

/** A session's markdown files, as a map to write under another folder. */
export function filesOf(dir, under, save = (text) => text) {
  const names = readdirSync(dir).filter((name) => name.endsWith('.md'));
  return Object.fromEntries(names.map((name) => [`${under}/${name}`, save(readFileSync(join(dir, name), 'utf8'))]));
}

export const LABELLED = [CASES, SESSIONS].flatMap((home) =>
  readdirSync(home, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => [name, join(home, name)]),
);

/** The audit of `dir` agrees with the labels in the folder `labelled`. */
export async function expectLabels(dir, labelled) {
  const { impasse_round, locus, rounds } = JSON.parse(readFileSync(join(labelled, 'expected.json'), 'utf8'));
  expect((await auditSession(dir)).audited).toMatchObject({
    impasse_round,
    locus,
    reviews_after_impasse: rounds.filter(({ round }) => impasse_round !== null && round > impasse_round).length,
    rounds: rounds.map((round) => ({ ...round, unread: false })),
  });
}
