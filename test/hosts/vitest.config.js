import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/hosts/*.test.js'],
    // Much of the time goes in waiting: for a CLI's retries, and for limits to be reached.
    maxWorkers: 3,
    testTimeout: 300_000,
  },
});
