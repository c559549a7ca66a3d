import { posix } from 'node:path';
import type { Receipt } from '../../schemas/receipt.ts';
import { changesBetween, contentDigest, outline } from '../git/content.ts';
import { existing } from '../git/history.ts';
import type { Repo } from '../git/repo.ts';
import { unique } from '../loop/lists.ts';
import { differingPaths, isSameChange } from '../loop/push/changes.ts';
import { short } from '../loop/text/wording.ts';

export interface Coverage {
  receipt: Receipt;
  /** `exact`: the same content. `rebased`: the same change, on a base that the remote has. */
  match: 'exact' | 'rebased';
}

/** The first receipt that covers a commit. `bases` are the commits that a clean rebase may stand on. */
export async function findCoverage(
  repo: Repo,
  commit: string,
  bases: string[],
  ...shelves: (Iterable<Receipt> | AsyncIterable<Receipt>)[]
): Promise<Coverage | null> {
  const [content, changes] = await Promise.all([
    contentDigest(repo, commit),
    Promise.all(bases.map((base) => changesBetween(repo, base, commit))),
  ]);
  for (const shelf of shelves) {
    for await (const receipt of shelf) {
      if (receipt.content === content) return { receipt, match: 'exact' };
      if (changes.some((change) => isSameChange(receipt.files, change))) return { receipt, match: 'rebased' };
    }
  }
  return null;
}

/** With no history to compare against, the receipt's outline still narrows it down to files or their folder. */
async function outlineDifferences(repo: Repo, { outline: accepted }: Receipt, commit: string): Promise<string[]> {
  const folders = unique(accepted.map(({ path }) => posix.dirname(path))).filter((folder) => folder !== '.');
  const entries = await outline(repo, commit, folders);
  const now = new Map(entries.map(({ path, id, mode }) => [mode === '040000' ? `${path}/` : path, short(id)]));
  const then = new Map(accepted.map(({ path, id }) => [path, id]));
  return unique([...then.keys(), ...now.keys()]).filter((path) => then.get(path) !== now.get(path));
}

/** The paths in which a commit departs from what was accepted, not counting what a newer base brought. */
export async function differences(repo: Repo, receipt: Receipt, commit: string, bases: string[]): Promise<string[]> {
  const [original] = await existing(repo, [receipt.base]);
  if (!original) return outlineDifferences(repo, receipt, commit);
  const readings = await Promise.all(
    unique([original, ...bases])
      .filter((base) => base === original || base !== commit)
      .map(async (base) => differingPaths(receipt.files, await changesBetween(repo, base, commit))),
  );
  return readings.filter((paths) => paths.length > 0).sort((one, other) => one.length - other.length)[0] ?? [];
}
