import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { auditSession } from '../../lib/audit/audit.ts';
import { describeAudit } from '../../lib/report/terminal/audit.ts';
import { folder } from '../support/loop.js';
import { CASES, filesOf } from './cases.js';

/** The audit of a case, with some of its files replaced or deleted. */
function auditOf(name, changes = {}) {
  const place = folder();
  place.write(filesOf(join(CASES, name), '.'));
  place.write(changes);
  return auditSession(place.root);
}

test('says where a plain stall would have halted', async () => {
  expect((await auditOf('plain-stall')).audited.notes).toEqual([
    expect.stringContaining('halted at round 3 as stalled'),
  ]);
});

describe('a damaged folder still gives an audit, with a note', () => {
  test.each([
    [{ 'stop-state.md': null }, 'There is no state file'],
    [{ 'stop-state.md': '---\ncurrent_round: 4\nmax_iter' }, 'stop-state.md is corrupt or cut off.'],
    [{ 'stop-state.md': '' }, 'stop-state.md is corrupt or cut off.'],
    [{ 'round-1-review-result.md': null }, 'There is no review of round 1.'],
    [{ 'round-1-review-result.old.md': 'STOP' }, 'Unknown files were left out: round-1-review-result.old.md.'],
    [
      { 'round-1-summary.md': Buffer.from('\uFEFFDone.', 'utf16le') },
      'round-1-summary.md could not be read. The file is not UTF-8',
    ],
  ])('%#', async (changes, note) => {
    expect((await auditOf('locked-plan-prose', changes)).audited).toMatchObject({
      impasse_round: 3,
      notes: [expect.stringContaining(note)],
    });
  });
});

test.each([
  ['x'.repeat(600_000), 'the limit is 512 KB'],
  [`${'> '.repeat(200)}x`, 'nest deeper'],
  ['Hmm.', 'no finding could be made out'],
])('a review that cannot be read is never shown as clean: %#', async (text, cause) => {
  const audit = await auditOf('healthy-decoys', { 'round-2-review-result.md': text });
  const { rounds, notes } = audit.audited;
  expect(rounds[2]).toMatchObject({ verdict: 'continue', unread: true, outcome: null });
  expect(notes).toEqual([expect.stringContaining(cause)]);
  expect(describeAudit([audit])).toMatch(/round 2 +\? unreadable\n[\s\S]*but 1 review could not be read/);
});
