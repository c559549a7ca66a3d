import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** Direct tests of rules and parsers. They import from lib/, need no build and start no CLI. */
const QUICK = [
  'test/*.test.js',
  'test/{loop,authored,humanize}/**/*.test.js',
  'test/store/{fuzz,plan,summary}.test.js',
  'test/**/*.unit.test.js',
];

// The real agent CLIs have a run of their own: npm run test:hosts.
const NEVER = ['**/node_modules/**', 'test/hosts/**', 'test/fixtures/**'];

// Without isolation a worker loads lib/ once. No test mocks a module, and each has a repository of its own.
const SHARED = { isolate: false, testTimeout: 180_000, hookTimeout: 180_000 };

export default defineConfig({
  test: {
    // Vitest would leave a core to its main process, which here has little to do.
    maxWorkers: availableParallelism(),
    coverage: { include: ['lib/loop/**', 'lib/authored/**'], reporter: 'text' },
    projects: [
      { test: { ...SHARED, name: 'quick', include: QUICK, exclude: NEVER } },
      {
        test: {
          ...SHARED,
          name: 'e2e',
          include: ['test/**/*.test.js'],
          exclude: [...NEVER, ...QUICK],
          globalSetup: 'test/support/prepared.js',
        },
      },
    ],
  },
});
