// Suites on each real runner. `npm test` keeps to `node --test`, and one pass through pytest.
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
