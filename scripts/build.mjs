import { chmodSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import * as z from 'zod';

rmSync('dist', { recursive: true, force: true });

// One split bundle: a hook loads only its own chunks, and nothing from node_modules.
await build({
  entryPoints: { cli: 'lib/cli/main.ts', index: 'lib/index.ts' },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  minify: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // husky copies a file of its own, and the oxc packages are native.
  external: ['husky', 'oxc-parser', 'oxc-resolver'],
  banner: { js: "import{createRequire as _cr}from'node:module';const require=_cr(import.meta.url);" },
});
chmodSync('dist/cli.js', 0o755);

// Loaded with --require into every Node process that a scenario starts.
await build({
  entryPoints: ['lib/process/trace-preload.ts'],
  outfile: 'dist/trace-preload.cjs',
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node14',
});

await build({
  entryPoints: ['schemas/index.ts'],
  outfile: 'dist/shipped.js',
  bundle: true,
  format: 'esm',
  packages: 'external',
});
const { SHIPPED } = await import('../dist/shipped.js');
rmSync('dist/shipped.js');
mkdirSync('dist/schemas');
for (const [name, schema] of Object.entries(SHIPPED)) {
  writeFileSync(`dist/schemas/${name}.json`, `${JSON.stringify(z.toJSONSchema(schema, { io: 'input' }), null, 2)}\n`);
}
