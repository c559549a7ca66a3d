import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { answer, blockedBlock, finding, project, scratch } from '../support/loop.js';
import { CASES, filesOf } from './cases.js';

/** A copy of a case in a folder that is in no repository. */
function copyOf(name, changes = {}) {
  const place = scratch().at('../home');
  place.write(filesOf(join(CASES, name), 'old'));
  place.write(Object.fromEntries(Object.entries(changes).map(([file, text]) => [`old/${file}`, text])));
  return place;
}

const audited = (place, dir = 'old') => place.json('audit', dir).sessions[0];

test('shows where a session was stuck, with no git and no write', () => {
  const place = copyOf('locked-plan-prose');
  const listing = () =>
    readdirSync(place.root, { recursive: true }).map((file) => [file, statSync(place.path(file)).mtimeMs]);
  const before = listing();
  const { code, out } = place.run('rlcr-check', ['audit', 'old'], { env: { PATH: place.bin } });
  expect(out).toBe(`old (Humanize, stopped)
  round 0  ~ incremental   3 blockers
  round 1  + productive    2 blockers
  round 2  + productive    1 blocker
  round 3  ! impasse       1 blocker, 1 out of the loop's reach
  round 4  ! impasse       1 blocker, 1 repeated, 1 out of the loop's reach, STOP
  Impasse at round 3: all that was left needed an amendment to the plan. 1 more review followed.
    F-7 (requires-plan-amend): AC-4 is nevertheless unmet.
`);
  expect([code, listing()]).toEqual([0, before]);
});

test('takes a folder of sessions, a repository and several paths, and lists each session once', () => {
  const place = copyOf('plain-stall');
  place.write(filesOf(join(CASES, 'healthy-decoys'), 'repo/.humanize/rlcr/2026-01-01_10-00-00'));
  expect(place.json('audit', '.', 'old/').sessions.map(({ dir }) => dir)).toEqual([
    'old/',
    'repo/.humanize/rlcr/2026-01-01_10-00-00',
  ]);
  expect(place.cli('audit', CASES).stdout).toMatch(/\n10 sessions, 6 with an impasse, 6 reviews after one\.\n$/);
});

test.each([
  ['nowhere', 'There is no such folder.'],
  ['../tmp', 'There is no session in this folder or below it.'],
])('refuses %s', (dir, message) => {
  expect(copyOf('plain-stall').cli('audit', dir)).toMatchObject({ code: 2, stderr: expect.stringContaining(message) });
});

test('what a reviewer wrote stays text, in the terminal and in HTML', () => {
  const review =
    '## Mainline Gaps\n1. `<script>alert(1)</script>` \u001b[2J\u0007\u202e{{ 7 | plus: 7 }} is out-of-loop.\n';
  const place = copyOf('healthy-decoys', { 'round-3-review-result.md': review });
  const { stdout } = place.cli('audit', 'old', '--html', 'audit.html');
  expect(stdout).toContain('`<script>alert(1)</script>` {{ 7 | plus: 7 }}');
  expect(place.read('audit.html')).toContain('&lt;script&gt;alert(1)&lt;/script&gt;` {{ 7 | plus: 7 }}');
  expect(place.read('audit.html')).not.toContain('<script>alert');
});

describe('a session of ours', () => {
  function resumedAfterImpasse() {
    const world = project();
    world.start('--no-finalize');
    const signOff = finding('Needs sign-off', { locus: 'requires-external-decision', criterion: 'AC-2' });
    world.round(answer({ criteria: { 'AC-2': 'unmet' }, findings: [finding('Totals are off'), signOff] }));
    world.round(answer({ criteria: { 'AC-2': 'unmet' }, prior: { 'F-1': 'fixed', 'F-2': 'not-fixed' } }));
    world.cli('resume');
    world.round(answer({ prior: { 'F-2': 'fixed' } }));
    world.sh(`cp -r ${world.status().dir} ${world.home}/old`);
    return world.at('../home');
  }

  test('reads the same from its state as from its reviews alone', () => {
    const place = resumedAfterImpasse();
    const whole = audited(place);
    expect(whole).toMatchObject({
      ...{ tool: 'rlcr-check', ending: 'complete', notes: [] },
      ...{ impasse_round: 1, locus: 'requires-external-decision', reviews_after_impasse: 1 },
      rounds: [
        { verdict: 'continue', blocking: 2, repeats_previous: false, out_of_loop: true, outcome: 'productive' },
        { verdict: 'continue', blocking: 1, repeats_previous: true, out_of_loop: true, outcome: 'impasse' },
        { verdict: 'complete', blocking: 0, repeats_previous: false, out_of_loop: false, outcome: 'productive' },
      ],
    });
    expect(place.cli('audit', 'old', '--html', 'a.html').code).toBe(0);
    expect(place.read('a.html')).toContain('Needs sign-off');
    for (const state of [place.read('old/state.md').slice(0, 900), null]) {
      place.write({ 'old/state.md': state });
      expect(audited(place)).toEqual({ ...whole, ending: 'unknown', notes: [expect.stringContaining('replayed')] });
    }
  });

  test('shows an impasse that no review was spent on', () => {
    const world = project();
    world.start();
    world.round(answer({ findings: [finding('The table is wrong')] }));
    world.round(answer(), { claims: { 'F-1': 'cannot-fix: locked' }, extra: blockedBlock('F-1') });
    expect(audited(world, '.')).toMatchObject({
      ...{ impasse_round: 1, locus: 'requires-plan-amend', reviews_after_impasse: 0 },
      rounds: [{ out_of_loop: false }, { reviewed: false, out_of_loop: true }],
    });
  });
});
