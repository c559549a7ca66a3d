import { accessSync, constants, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { PACKAGE_ROOT } from './installation.ts';

/** V8 compiles a function at its first call, so a cache holds all of them only if it is made with that turned off. */
function compileWhole(source: string, require: NodeJS.Require): Buffer {
  const v8: typeof import('node:v8') = require('node:v8');
  v8.setFlagsFromString('--no-lazy');
  const script = new Script(source);
  v8.setFlagsFromString('--lazy');
  return script.createCachedData();
}

function cacheFor(source: string, file: string, require: NodeJS.Require): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch {}
  try {
    accessSync(dirname(file), constants.W_OK);
    const cache = compileWhole(source, require);
    writeFileSync(`${file}.${process.pid}`, cache);
    renameSync(`${file}.${process.pid}`, file);
    return cache;
  } catch {
    // An installation that cannot be written to is only slower.
    return undefined;
  }
}

/**
 * Runs one of the package's CommonJS bundles from compiled code that is kept beside it.
 * Compiling is a third of a round's time, and Node 20 has no `module.enableCompileCache`.
 */
export function runCached(bundle: string): void {
  const filename = join(PACKAGE_ROOT, bundle);
  const require = createRequire(filename);
  const source = `(function (require, __dirname) {${readFileSync(filename, 'utf8')}\n})`;
  const cachedData = cacheFor(source, `${filename}.${process.version}-${process.arch}.cache`, require);
  new Script(source, { filename, cachedData }).runInThisContext()(require, dirname(filename));
}
