import picomatch from 'picomatch';
import { unique } from '../../loop/lists.ts';
import { memoized } from './memoized.ts';
import { isFile, walk } from './walk.ts';

export type Matcher = (path: string) => boolean;

export function isExclusion(pattern: string): boolean {
  return /^!(?!\()/.test(pattern);
}

function tidy(pattern: string): string {
  return pattern
    .trim()
    .replace(/^(?:\.\/)+|\/+$/g, '')
    .replace(/^\.?$/, '**');
}

/** Brackets may be a glob's or a name's, as in `app/(shop)/[id]`, so both readings count. */
const compiled = memoized((pattern): Matcher => {
  const glob = tidy(pattern);
  const readings = unique([glob, glob.replace(/(?<!\\)[()[\]|]/g, '\\$&')]);
  const globs = readings.flatMap((one) => (picomatch.scan(one).isGlob ? one : [one, `${one}/**`]));
  return picomatch(globs, { dot: true, nonegate: true });
});

/** A folder's name stands for all that is under it, and `!` takes paths out again. */
export function matcher(patterns: string[]): Matcher {
  const included = patterns.filter((pattern) => !isExclusion(pattern)).map(compiled);
  const excluded = patterns.filter(isExclusion).map((pattern) => compiled(pattern.slice(1)));
  return (path) => included.some((matches) => matches(path)) && !excluded.some((matches) => matches(path));
}

export type Glob = (pattern: string) => string[];

/** Expands patterns against the disk as it is when each is first asked for. */
export function globber(root: string): Glob {
  const filesUnder = memoized((folder) => walk(root, folder).files.sort());
  return memoized((pattern) => {
    const glob = tidy(pattern);
    return isFile(root, glob)
      ? [glob]
      : filesUnder(picomatch.scan(glob, { unescape: true }).base).filter(compiled(glob));
  });
}

export function expand(patterns: string[], glob: Glob): string[] {
  const isExcluded = matcher(patterns.filter(isExclusion).map((pattern) => pattern.slice(1)));
  return patterns.flatMap((pattern) => (isExclusion(pattern) ? [] : glob(pattern))).filter((path) => !isExcluded(path));
}
