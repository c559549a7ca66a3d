// Programs that some tests need and a machine may lack.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** `TOOLS` names a folder of programs that the tests may use without its being on PATH. */
const FOLDERS = [process.env.TOOLS, ...(process.env.PATH ?? '').split(delimiter)].filter(Boolean);

/** Skips the running test with the reason, or fails it where `NO_SKIP` is set, as it is in CI. */
export function skipBecause({ skip }, reason) {
  if (process.env.NO_SKIP) throw new Error(`${reason}, and NO_SKIP is set`);
  skip(reason);
}

/** The path of a program, for a test that cannot do without it. `context` is the test's argument. */
export function need(context, name, suits = () => true) {
  const path = FOLDERS.map((folder) => join(folder, name)).find((one) => existsSync(one) && suits(one));
  return path ?? skipBecause(context, `no suitable ${name} is in TOOLS or on PATH`);
}
