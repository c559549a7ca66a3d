import { chmodSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

// The oxc packages are native. Everything else is bundled, since loading from node_modules takes three times as long.
const BUNDLED = {
  bundle: true,
  minify: true,
  metafile: true,
  platform: 'node',
  target: 'node20',
  external: ['oxc-parser', 'oxc-resolver'],
};

/** What is loaded into a project's own Node processes, however old that Node is. Each is a file of dist/. */
const GUESTS = {
  'trace-preload.cjs': 'lib/process/trace-preload.ts',
  'node-reporter.mjs': 'lib/process/plugins/node-reporter.ts',
  'vitest-coverage.mjs': 'lib/process/plugins/vitest-coverage.ts',
  'vitest-reporter.mjs': 'lib/process/plugins/vitest-reporter.ts',
};

/** CommonJS, because Node starts it sooner and its compiled code can be cached. Each import() still runs lazily. */
function commonJs(dirname, define = {}) {
  return {
    ...BUNDLED,
    format: 'cjs',
    supported: { 'dynamic-import': false },
    banner: { js: `'use strict';const moduleDir=${dirname};` },
    define: { 'import.meta.dirname': 'moduleDir', ...define },
  };
}

async function bundleCli() {
  const main = await build({
    ...commonJs('__dirname'),
    entryPoints: ['lib/cli/main.ts'],
    outdir: 'dist/lib',
    entryNames: '[name]-[hash]',
  });
  const MAIN_BUNDLE = JSON.stringify(Object.keys(main.metafile.outputs)[0]);
  const bin = await build({
    ...commonJs("__dirname+'/lib'", { MAIN_BUNDLE }),
    entryPoints: ['lib/cli/bin.ts'],
    outfile: 'dist/cli.js',
  });
  chmodSync('dist/cli.js', 0o755);
  writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
  return [main, bin];
}

function bundleApi() {
  return build({
    ...BUNDLED,
    format: 'esm',
    entryPoints: ['lib/index.ts'],
    outfile: 'dist/lib/index.mjs',
    banner: { js: "import{createRequire as _cr}from'node:module';const require=_cr(import.meta.url);" },
  });
}

function bundleGuest([name, source]) {
  const format = name.endsWith('.mjs') ? 'esm' : 'cjs';
  return build({ ...BUNDLED, target: 'node14', format, entryPoints: [source], outfile: `dist/${name}` });
}

/** Gives esbuild's account of what went into each file. */
export async function bundle() {
  const results = await Promise.all([bundleCli(), bundleApi(), ...Object.entries(GUESTS).map(bundleGuest)]);
  return results.flat().map(({ metafile }) => metafile);
}
