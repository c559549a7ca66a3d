import { cpSync, readdirSync, statSync } from 'node:fs';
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

test.each([
  ['empty', ''],
  ['garbage', 'not compiled code'],
])('a code cache that is %s changes no output, and is replaced', (_, spoiled) => {
  const { world, help, clean, cache } = freshInstall();
  world.write({ [cache]: spoiled });
  expect(help()).toEqual({ ...clean, code: 0 });
  expect(statSync(cache).size).toBeGreaterThan(10_000);
});
