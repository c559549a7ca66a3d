import { expect, test } from 'vitest';
import { impasse } from './sessions.js';

test('the report follows each finding across the rounds', () => {
  const repo = impasse();
  expect(repo.cli('report').stdout).toContain('| raised in round 0, partly fixed in 1, fixed in 2 |');
});
