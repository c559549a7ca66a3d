import { cpSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createWorld, PROJECT } from '../support/world.js';

/** A copy of the build that has never run. */
function freshInstall() {
  const world = createWorld({ linked: false });
  onTestFinished(world.remove);
  for (const part of ['dist', 'package.json']) {
    cpSync(join(PROJECT, part), world.path(`../tool/${part}`), {
      recursive: true,
      filter: (file) => !file.includes('.cache'),
    });
  }
  const help = () => world.run('node', ['../tool/dist/cli.js', '--help']);
  const clean = help();
  const name = readdirSync(world.path('../tool/dist/lib')).find((file) => file.endsWith('.cache'));
  return { world, help, clean, cache: world.path(`../tool/dist/lib/${name}`) };
}

test('the code cache is saved ten times, and then left alone', () => {
  const { help, cache } = freshInstall();
  const rewrites = Array.from({ length: 11 }, () => {
    const before = statSync(cache).ino;
    help();
    return statSync(cache).ino !== before;
  });
  expect(rewrites).toEqual([...Array(9).fill(true), false, false]);
});

test('a damaged code cache changes no output, and is replaced', () => {
  const { world, help, clean, cache } = freshInstall();
  const whole = readFileSync(cache);
  const damaged = [
    '',
    'not compiled code',
    whole.subarray(0, whole.length >> 1),
    Buffer.from(whole).fill(0, 4096, 65_536),
    Buffer.from(whole).fill(0xff, whole.length >> 1, (whole.length >> 1) + 4096),
  ];
  for (const bytes of damaged) {
    world.write({ [cache]: bytes });
    expect(help()).toEqual({ ...clean, code: 0 });
    expect(readFileSync(cache).equals(Buffer.from(bytes))).toBe(false);
  }
});
