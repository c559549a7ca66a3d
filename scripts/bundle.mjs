import { chmodSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

// The oxc packages are native. Everything else is bundled, since loading from node_modules takes three times as long.
const BUNDLED = {
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node20',
  external: ['oxc-parser', 'oxc-resolver'],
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

export async function bundle() {
  const { metafile } = await build({
    ...commonJs('__dirname'),
    entryPoints: ['lib/cli/main.ts'],
    outdir: 'dist/lib',
    entryNames: '[name]-[hash]',
    metafile: true,
  });
  const MAIN_BUNDLE = JSON.stringify(Object.keys(metafile.outputs)[0]);
  await build({
    ...commonJs("__dirname+'/lib'", { MAIN_BUNDLE }),
    entryPoints: ['lib/cli/bin.ts'],
    outfile: 'dist/cli.js',
  });
  chmodSync('dist/cli.js', 0o755);
  writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');

  // Loaded with --require into every Node process that a scenario starts, however old that Node is.
  await build({
    bundle: true,
    platform: 'node',
    target: 'node14',
    entryPoints: ['lib/process/trace-preload.ts'],
    outfile: 'dist/trace-preload.cjs',
  });

  await build({
    ...BUNDLED,
    format: 'esm',
    entryPoints: ['lib/index.ts'],
    outfile: 'dist/lib/index.mjs',
    banner: { js: "import{createRequire as _cr}from'node:module';const require=_cr(import.meta.url);" },
  });
}
