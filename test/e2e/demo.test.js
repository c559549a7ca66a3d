import { expect, test } from 'vitest';
import { scratch } from '../support/loop.js';
import { PROJECT } from '../support/world.js';

test('the demo runs from a failing scenario to an allowed push', () => {
  const { code, out } = scratch().run('node', [`${PROJECT}test/demo/demo.mjs`]);
  expect(out).toMatch(
    /Scenario label fails[\s\S]*commit refused[\s\S]*2 rounds, 1 review[\s\S]*push refused[\s\S]*regression: pass[\s\S]*is covered by receipt/,
  );
  expect(code).toBe(0);
});
