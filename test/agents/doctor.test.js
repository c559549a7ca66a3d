import { expect, test } from 'vitest';
import { printedCommands, project } from '../support/loop.js';
import { hosted, SETTINGS } from './support.js';

const failures = (world, ...flags) =>
  world
    .json('doctor', ...flags)
    .checks.filter(({ status }) => status === 'failed')
    .map(({ code }) => code);

test.each([
  ['a fresh clone', ['gates', 'launch'], (world) => world.write({ '.git/rlcr': null })],
  ['a Node that was removed', ['gates', 'launch'], (world) => world.write({ '.git/rlcr/shims/recorded.sh': '' })],
  [
    'a timeout in the wrong unit',
    ['gemini-hooks'],
    (world) => world.write({ [SETTINGS.gemini]: world.read(SETTINGS.gemini).replace('86400000', '86400') }),
  ],
])('%s is found, and the printed fix mends it', (_, codes, damage) => {
  const world = hosted(['claude', 'gemini']);
  damage(world);
  expect(failures(world)).toEqual(codes);
  const { code, out } = world.cli('doctor');
  expect(code).toBe(1);
  world.paste(printedCommands(out));
  expect(world.cli('doctor')).toMatchObject({ code: 0, out: expect.not.stringMatching(/^(failed|warning)/m) });
});

test('hooks that a setting switches off, and settings that cannot be read, are each reported', () => {
  const world = hosted(['claude', 'gemini']);
  world.write({
    '.claude/settings.local.json': '{"disableAllHooks": true}',
    [SETTINGS.gemini]: `${world.read(SETTINGS.gemini)}}`,
  });
  expect(failures(world, '--reviewer', 'codex')).toEqual([
    'claude-hooks',
    'settings-invalid',
    'reviewer-not-installed',
  ]);
});

test('the reviewer is called only on request, and has to read a file', () => {
  const world = project();
  const reviewer = ['--reviewer-command', `sh ${world.top}/reviewer.sh`];
  expect([failures(world, ...reviewer), world.calls()]).toEqual([[], 0]);
  expect(failures(world, ...reviewer, '--call-reviewer')).toEqual(['reviewer']);
  world.reviewer(`cat "$(grep -o '[.]rlcr/[^\`]*' ../prompt)"`);
  expect(failures(world, ...reviewer, '--call-reviewer')).toEqual([]);
});
