import { describe, expect, test } from 'vitest';
import { restartLocusIn } from '../../lib/loop/findings/admission.ts';
import { resume } from '../../lib/loop/rounds/operator.ts';
import { finding } from '../support/loop.js';
import { play, sessionOf } from '../support/rules.js';

const TAX = finding('Totals ignore tax', { criterion: 'AC-1', fix_paths: ['vendor/tax.js'] });
const STOCK = finding('Stock goes negative', { criterion: 'AC-2' });
const first = { content: 'same', criteria: { 'AC-1': 'partial', 'AC-2': 'met' } };
const withOne = play(sessionOf(), { ...first, findings: [TAX] });
const withTwo = play(sessionOf(), { ...first, findings: [TAX, STOCK] });

const parked = ({ findings }) => findings.filter(({ status }) => status === 'parked').map(({ id }) => id);
const afterClaim = (claim, ruling = {}) => play(withOne, { claims: { 'F-1': claim }, prior: { 'F-1': ruling } });

describe('the claim and the reviewer decide', () => {
  const PLAIN = 'I cannot fix this from inside the loop';
  test.each([
    ['cannot-fix: no printer', false, true],
    ['not-attempted: die Waage steht im Lager', true, true],
    ['partly-fixed: the rest is for the warehouse', true, true],
    [`not-attempted: ${PLAIN}`, false, false],
    [`not-attempted: ${PLAIN}`, null, true],
    [`fixed: ${PLAIN}`, null, false],
    [`partly-fixed: ${PLAIN}`, null, false],
    [`disputed: ${PLAIN}`, null, false],
  ])('%j, with declared_blocked %j: a stall is %j', (claim, declared_blocked, stalls) => {
    expect(afterClaim(claim, { declared_blocked }).exit?.trigger).toBe(stalls ? 'semantic-stall' : undefined);
  });

  test('prose elsewhere in the summary overrules no claim', () => {
    expect(parked(play(withOne, { claims: { 'F-1': 'disputed' }, says: 'I cannot fix F-1.' }))).toEqual([]);
  });

  test('a finding that is ruled fixed is closed, whatever was declared', () => {
    expect(afterClaim('not-attempted', { status: 'fixed', declared_blocked: true }).findings[0].status).toBe('fixed');
  });

  test('an admission passes to a finding raised again under its title, and not to a lookalike', () => {
    const again = (title) =>
      play(withOne, { claims: { 'F-1': 'cannot-fix' }, prior: { 'F-1': 'fixed' }, findings: [{ ...TAX, title }] });
    expect([parked(again('Totals ignore tax.')), parked(again('Totals still ignore the tax'))]).toEqual([['F-2'], []]);
  });

  test('a declaration does not outlive a resume', () => {
    const resumed = resume(afterClaim('not-attempted', { declared_blocked: true }), {});
    expect(parked(play(resumed, { claims: { 'F-1': 'not-attempted' }, prior: { 'F-1': null } }))).toEqual([]);
  });
});

describe('unchanged content', () => {
  const unchanged = (session, says, ruling) =>
    play(session, { content: 'same', claims: { 'F-1': 'not-attempted' }, says, prior: { 'F-1': ruling } });

  test('with an open blocker gets one review, whatever the claim', () => {
    expect(unchanged(withOne, '', { declared_blocked: true }).exit.trigger).toBe('semantic-stall');
    expect(unchanged(unchanged(withOne, '', {}), '', {}).rounds.map(({ reviewed }) => reviewed)).toEqual([
      true,
      true,
      false,
    ]);
  });

  test('with no blocker gets none', () => {
    expect(play(play(sessionOf(), first), first).reviewer_calls).toBe(1);
  });

  test('is searched for phrases only if the reviewer leaves the question open', () => {
    const twice = (ruling) => unchanged(unchanged(withOne, '', ruling), 'I cannot fix F-1.');
    expect([parked(twice({})), parked(twice({ declared_blocked: false }))]).toEqual([['F-1'], []]);
  });
});

describe('where the reviewer does not say, phrases serve', () => {
  const admits = (note) => afterClaim(`not-attempted: ${note}`).status === 'halted';

  test.each([
    'I cannot fix this from inside the loop.',
    'I can’t change the table, because the plan is locked.',
    'Unable to resolve without production access.',
    'It cannot be fixed without changing the plan.',
    'The key rotation cannot be done in this environment.',
    'The DNS record is outside my control.',
    "This needs the release owner's sign-off.",
    'Fixing it requires a plan amendment.',
    'I cannot\nfix this.',
    '无法在循环内解决。',
  ])('%j is an admission', (note) => expect(admits(note)).toBe(true));

  test.each([
    'I did not get to it.',
    'I cannot fix it yet.',
    'I cannot reproduce it.',
    'I cannot get it to fail.',
    'This is not outside my control.',
    'This does not require a plan amendment.',
    'Nothing here needs a plan amendment.',
    'I thought that I cannot fix it, but it was a typo.',
    'It cannot be fixed without a migration, so I added one.',
    'If I cannot fix it, I will say so.',
    'Is it true that it cannot be fixed?',
    'A guest cannot edit the cart.',
    'The counter cannot be changed within the loop.',
    'The error reads "I cannot resolve this order".',
    '还没有修复，下一轮处理。',
  ])('%j is none', (note) => expect(admits(note)).toBe(false));

  test.each([
    ['F-1 is begun, but F-2 cannot be fixed in this loop.', ['F-2']],
    ['I am working on F-1; F-2 cannot be fixed in this loop.', ['F-2']],
    ['F-1 and F-2 cannot be fixed in this loop.', ['F-1', 'F-2']],
    ['F-1 is half done. I cannot fix the flaky mirror.', []],
    ['F-1 已修复，F-2 无法在循环内解决。', ['F-2']],
    ['I cannot satisfy AC-2.', ['F-2']],
    ['I cannot fix vendor/tax.js.', ['F-1']],
  ])('%j is about %j', (says, ids) => {
    expect(parked(play(withTwo, { claims: { 'F-1': 'not-attempted', 'F-2': 'not-attempted' }, says }))).toEqual(ids);
  });

  // Were any pattern quadratic, half a megabyte would not end within the test's own limit.
  test.each(['a', 'I ', ' ', 'needs ', 'F-1 ', 'cannot ', '无法', '"', '. ', '-', 'amend'])(
    'a long run of %j is no admission',
    (unit) => {
      const says = unit.repeat(500_000 / unit.length);
      expect([parked(play(withOne, { says })), restartLocusIn(says, [])]).toEqual([[], null]);
    },
  );
});

test.each([
  ['plan-byte-lock', 'requires-plan-amend'],
  ['lock-as-spec', 'requires-plan-amend'],
  ['cancel, amend the plan, restart', 'requires-plan-amend'],
  ['schema.sql may not change', 'requires-plan-amend'],
  ['计划已锁定', 'requires-plan-amend'],
  ['this takes a scope change', 'requires-scope-change'],
  ['the owner must sign', null],
])('%j points to %s', (text, locus) => expect(restartLocusIn(text, ['schema.sql'])).toBe(locus));
