import { join } from 'node:path';
import { PACKAGE_ROOT } from '../../../process/installation.ts';
import { run } from '../../../process/run.ts';
import type { Edit, Marks, Reaches } from '../runner.ts';

/** What hooks/pytest/edits.py says of an edit. A name of null stands for all that is outside a function's body. */
type Difference = { name: string | null; line: number }[] | { error: string; line: number };

const SCRIPT = join(PACKAGE_ROOT, 'hooks/pytest/edits.py');
/** What a byte that is not UTF-8 has become. Two such bytes cannot be told apart. */
const UNDECODED = '\uFFFD';

export function marksOf(functions: string[]): Marks {
  return functions.join(' ');
}

function reachesOf({ path, before }: Edit, difference: Difference | undefined): Reaches {
  if (!difference || before.includes(UNDECODED)) return () => `${path} changed, and its two texts cannot be compared`;
  if ('error' in difference) return () => `${path}:${difference.line} does not compile: ${difference.error}`;
  const outside = difference.find(({ name }) => name === null);
  if (outside) return () => `${path}:${outside.line} changed, outside any function's body`;
  return (marks) => {
    const called = marks.split(' ');
    // An inner function sees the variables of the call that made it, whoever made that call.
    const hit = difference.find(({ name }) => called.some((one) => one === name || one.startsWith(`${name}.`)));
    return hit ? `${path}:${hit.line} changed, in ${hit.name}()` : null;
  };
}

async function differencesIn(edits: Edit[], python: string, cwd: string): Promise<Difference[]> {
  const input = JSON.stringify(edits.map(({ before, after }) => [before, after]));
  const { code, stdout } = await run([python, '-I', '-S', SCRIPT], { cwd, input, timeoutSeconds: 120 });
  return code === 0 ? JSON.parse(stdout) : [];
}

/** Only the Python that ran the tests knows the project's syntax. Without it, every edit reaches every test. */
export async function compareModules(edits: Edit[], python: string | undefined, root: string): Promise<Reaches[]> {
  const differences = python && edits.length > 0 ? await differencesIn(edits, python, root) : [];
  return edits.map((edit, at) => reachesOf(edit, differences[at]));
}
