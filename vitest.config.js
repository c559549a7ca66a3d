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

/** Vitest adds the condition `development`, under which the markdown parser is a slower build than the one that ships. */
const asShipped = {
  name: 'as-shipped',
  configResolved({ ssr }) {
    ssr.resolve.conditions = ['node'];
  },
};

function project(name, include, others = []) {
  // Without isolation a worker loads lib/ once. No test mocks a module, and each has a repository of its own.
  const settings = { isolate: false, testTimeout: 180_000, hookTimeout: 180_000 };
  return { plugins: [asShipped], test: { name, include, exclude: [...NEVER, ...others], ...settings } };
}

export default defineConfig({
  test: {
    // A worker often waits, for the disk or for a timeout under test, and the spare one uses that time.
    maxWorkers: availableParallelism() + 1,
    globalSetup: 'test/support/prepared.js',
    coverage: { include: ['lib/loop/**', 'lib/authored/**'], reporter: 'text' },
    projects: [
      project('quick', QUICK, LONG),
      project('long', LONG),
      project('e2e', ['test/**/*.test.js'], [...QUICK, ...LONG]),
    ],
  },
});
