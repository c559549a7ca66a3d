import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { auditSession } from '../../lib/audit/audit.ts';
import { CASES, filesOf, SESSIONS } from '../audit/cases.js';
import { folder } from '../support/loop.js';

const folders = [CASES, SESSIONS].flatMap((home) =>
  readdirSync(home, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => [name, join(home, name)]),
);

async function expectLabels(dir, labelled) {
  const { impasse_round, locus, rounds } = JSON.parse(readFileSync(join(labelled, 'expected.json'), 'utf8'));
  expect((await auditSession(dir)).audited).toMatchObject({
    impasse_round,
    locus,
    reviews_after_impasse: rounds.filter(({ round }) => impasse_round !== null && round > impasse_round).length,
    rounds: rounds.map((round) => ({ ...round, unread: false })),
  });
}

describe('every label of an invented session is met', () => {
  test.each(folders)('%s', (_, dir) => expectLabels(dir, dir));
});

describe('and is met again when the files are saved another way', () => {
  test.each(
    Object.entries({
      'a BOM and CRLF': (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
      'trailing spaces': (text) => text.replaceAll('\n', '  \n'),
      'no-break spaces': (text) => text.replace(/^(#+) /gm, '$1\u00a0'),
      'colour codes': (text) => text.replace(/^(?:- \[P|COMPLETE|STOP).*/gm, '\u001b[1m$&\u001b[0m'),
      'stars for bullets': (text) => text.replace(/^( *)- /gm, '$1* '),
      'deeper headings': (text) => text.replace(/^#/gm, '##'),
      'headings in capitals': (text) => text.replace(/^#.*/gm, (heading) => heading.toUpperCase()),
    }),
  )('%s', async (_, save) => {
    const world = folder();
    for (const [name, dir] of folders) {
      world.write(filesOf(dir, name, save));
      await expectLabels(world.path(name), dir);
    }
  });
});
