// Suites at length, on the real runners. `npm test` has one pass through each.
import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/suites/*.test.js'],
    globalSetup: 'test/support/prepared.js',
    maxWorkers: availableParallelism(),
    testTimeout: 180_000,
  },
});
