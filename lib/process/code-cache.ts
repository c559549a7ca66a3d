import { accessSync, constants, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';
import { PACKAGE_ROOT } from './installation.ts';

/** A cache holds only the functions that have run, so it is saved again until the usual paths have all been taken. */
const LEARNING_RUNS = 10;

/** On disk: a checksum of the rest, one byte that counts the runs it has learned from, and the code. */
interface Cache {
  code?: Buffer;
  runs: number;
}

const CHECKSUM_BYTES = 4;

/** V8 checks only the header of a cache, and crashes on damage further in. */
function readCache(file: string): Cache {
  try {
    const bytes = readFileSync(file);
    const body = bytes.subarray(CHECKSUM_BYTES);
    if (bytes.readUInt32LE() === crc32(body)) return { runs: body.readUInt8(), code: body.subarray(1) };
  } catch {
    // One that is missing or cut short is made again, like a damaged one.
  }
  return { runs: 0 };
}

function saveCache(file: string, script: Script, runs: number): void {
  try {
    accessSync(dirname(file), constants.W_OK);
    const bytes = Buffer.concat([Buffer.alloc(CHECKSUM_BYTES), Buffer.of(runs), script.createCachedData()]);
    bytes.writeUInt32LE(crc32(bytes.subarray(CHECKSUM_BYTES)));
    writeFileSync(`${file}.${process.pid}`, bytes);
    renameSync(`${file}.${process.pid}`, file);
  } catch {
    // An installation that cannot be written to is only slower.
  }
}

/**
 * Runs one of the package's bundles, which is one function in ASCII, from compiled code that is kept beside it, one cache for each use.
 * Compiling is a third of a round's time, and Node 20 has no `module.enableCompileCache`.
 */
export function runCached(bundle: string, use: string): void {
  const filename = join(PACKAGE_ROOT, bundle);
  const file = `${filename}.${use}-${process.version}-${process.arch}.cache`;
  const source = readFileSync(filename, 'latin1');
  const cache = readCache(file);
  const script = new Script(source, { filename, cachedData: cache.code });
  const runs = script.cachedDataRejected ? 0 : cache.runs;
  if (runs < LEARNING_RUNS) process.on('exit', () => saveCache(file, script, runs + 1));
  script.runInThisContext()(createRequire(filename), dirname(filename));
}
