import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/hosts/*.test.js'],
    maxWorkers: 1,
    testTimeout: 300_000,
  },
});
