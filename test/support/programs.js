// Where the programs that the tests run are found.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

/** The system's own folders, which hold `sh` and the other standard utilities. */
export const STANDARD_PATH = execFileSync('getconf', ['PATH'], { encoding: 'utf8' }).trim();

/** Each program of this name, those in the folder `first` before those on PATH. */
function candidates(name, first) {
  const folders = [first, ...(process.env.PATH ?? '').split(delimiter)].filter(Boolean);
  return folders.map((folder) => resolve(folder, name)).filter((path) => existsSync(path));
}

/** A program that every test needs. `GIT_BIN` names a folder whose git the tests use. */
export function locate(name) {
  const folder = name === 'git' ? process.env.GIT_BIN : undefined;
  if (folder && !existsSync(resolve(folder, name))) throw new Error(`GIT_BIN is ${folder}, which holds no git`);
  const [path] = candidates(name, folder);
  if (!path) throw new Error(`The tests need ${name}, which is not on PATH`);
  return path;
}

/** Skips the running test with the reason, or fails it where `NO_SKIP` is set, as it is in CI. */
export function skipBecause({ skip }, reason) {
  if (process.env.NO_SKIP) throw new Error(`${reason}, and NO_SKIP is set`);
  skip(reason);
}

/**
 * The path of a program that a machine may lack, for a test that cannot do without it. `context` is the test's argument.
 * `TOOLS` names a folder of programs that the tests may use without its being on PATH.
 */
export function need(context, name, suits = () => true) {
  const path = candidates(name, process.env.TOOLS).find((one) => suits(one));
  return path ?? skipBecause(context, `no suitable ${name} is in TOOLS or on PATH`);
}
