import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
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

/** The hooks that have a bundle to themselves. */
const HOOKS = ['stop', 'pre-commit', 'pre-push'];

/** CommonJS, because Node starts it sooner and its compiled code can be cached. Each import() still runs lazily. */
function commonJs(dirname, { opening = '', define = {}, supported = {} }) {
  return {
    ...BUNDLED,
    format: 'cjs',
    supported: { 'dynamic-import': false, ...supported },
    banner: { js: `${opening}'use strict';const moduleDir=${dirname};` },
    define: { 'import.meta.dirname': 'moduleDir', ...define },
  };
}

/** One function in plain ASCII, as code-cache.ts reads it. A single other character would double its size in memory. */
async function bundleMain(name, leftOut = []) {
  const main = await build({
    // With no raw templates, esbuild escapes all but regular expressions, where an escape means the same.
    ...commonJs('__dirname', { opening: '(function(require,__dirname){', supported: { 'template-literal': false } }),
    footer: { js: '})' },
    entryPoints: ['lib/cli/main.ts'],
    outdir: 'dist/lib',
    entryNames: `${name}-[hash]`,
    external: [...BUNDLED.external, ...leftOut],
  });
  const [file] = Object.keys(main.metafile.outputs);
  const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  writeFileSync(file, readFileSync(file, 'utf8').replace(/[\u0080-\uffff]/g, escaped));
  return { main, file };
}

/** A smaller bundle is quicker to load, also from the cache: by a tenth of a push's time. */
function bundleHook(name) {
  const others = readdirSync('lib/cli/hooks').filter((file) => file !== `${name}.ts`);
  return bundleMain(name, ['./lib/cli/program.ts', ...others.map((file) => `./lib/cli/hooks/${file}`)]);
}

async function bundleCli() {
  const [whole, ...hooks] = await Promise.all([bundleMain('main'), ...HOOKS.map(bundleHook)]);
  const byHook = Object.fromEntries(HOOKS.map((name, at) => [name, hooks[at].file]));
  const commands = readdirSync('lib/cli/commands').map((file) => basename(file, '.ts'));
  const bin = await build({
    // In a raw template, the text of OpenCode's plugin would make this file look like an ES module to package linters.
    ...commonJs("__dirname+'/lib'", {
      define: { BUNDLES: JSON.stringify({ whole: whole.file, byHook }), COMMAND_NAMES: JSON.stringify(commands) },
      supported: { 'template-literal': false },
    }),
    entryPoints: ['lib/cli/bin.ts'],
    outfile: 'dist/cli.js',
  });
  chmodSync('dist/cli.js', 0o755);
  writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
  return [whole.main, bin];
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
