import { append, readText } from './files.ts';
import { PRIVATE_PATHS } from './layout.ts';

/** What a kill leaves of an atomic write. */
const HALF_WRITTEN = '.rlcr/**/*.tmp-*';

/** Uses git's own exclude file, which needs no commit, serves every work tree and outlives `git clean`. */
export function ignorePrivateFiles(commonDir: string): void {
  const present = (readText(commonDir, 'info/exclude') ?? '').split(/\r?\n/);
  const missing = [...PRIVATE_PATHS, HALF_WRITTEN]
    .map((path) => `/${path}`)
    .filter((pattern) => !present.includes(pattern));
  if (missing.length > 0) append(commonDir, 'info/exclude', `\n# rlcr-check\n${missing.join('\n')}\n`);
}
