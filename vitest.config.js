import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    // The real agent CLIs have a run of their own: npm run test:hosts.
    exclude: ['**/node_modules/**', 'test/hosts/**', 'test/fixtures/**'],
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
