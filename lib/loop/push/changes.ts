import type { Change } from '../../../schemas/receipt.ts';
import { unique } from '../lists.ts';

/** Paths that two sets of changes do not change from and to the same bytes. */
export function differingPaths(ones: Change[], others: Change[]): string[] {
  const byPath = (changes: Change[]): Map<string, string> =>
    new Map(changes.map(({ path, before, after }) => [path, `${before} ${after}`]));
  const [one, other] = [byPath(ones), byPath(others)];
  return unique([...one.keys(), ...other.keys()]).filter((path) => one.get(path) !== other.get(path));
}

/** An empty change is the same as any other empty one, so it vouches for nothing. */
export function isSameChange(ones: Change[], others: Change[]): boolean {
  return ones.length > 0 && ones.length === others.length && differingPaths(ones, others).length === 0;
}

/** The empty file, under SHA-1 and SHA-256. Anyone might make one. */
const EMPTY_BLOB = / (?:e69de29bb2d1d643|473a0f4c3be8a936)/;

/** The file versions that changes produce. These give work away whichever commit carries it. */
export function versionsIn(changes: Change[]): Set<string> {
  return new Set(changes.flatMap(({ path, after }) => (after && !EMPTY_BLOB.test(after) ? `${after} ${path}` : [])));
}
