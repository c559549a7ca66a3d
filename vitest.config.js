import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** Direct tests of rules and parsers. They import from lib/, need no build and start no CLI. */
const QUICK = [
  'test/*.test.js',
  'test/{loop,authored,humanize}/**/*.test.js',
  'test/store/summary.test.js',
  'test/**/*.unit.test.js',
];

/** Tests on thousands of generated inputs, or on huge ones. Each takes seconds, wherever it is. */
const LONG = ['test/**/*.{property,stress}.test.js'];

// These have runs of their own: npm run test:hosts and test:suites.
const NEVER = ['**/node_modules/**', 'test/{hosts,suites}/**', 'test/fixtures/**'];

function project(name, include, others = []) {
  // Without isolation a worker loads lib/ once. No test mocks a module, and each has a repository of its own.
  const settings = { isolate: false, testTimeout: 180_000, hookTimeout: 180_000 };
  return { test: { name, include, exclude: [...NEVER, ...others], ...settings } };
}

export default defineConfig({
  test: {
    // Vitest would leave a core to its main process, which here has little to do.
    maxWorkers: availableParallelism(),
    globalSetup: 'test/support/prepared.js',
    coverage: { include: ['lib/loop/**', 'lib/authored/**'], reporter: 'text' },
    projects: [
      project('quick', QUICK, LONG),
      project('long', LONG),
      project('e2e', ['test/**/*.test.js'], [...QUICK, ...LONG]),
    ],
  },
});
