/** By path, the lines that a change adds and removes, each with its `+` or `-`. */
export type EditedLines = Map<string, string[]>;

/** This many lines in common are no coincidence. */
const TELLING_LINES = 3;

/** What gives a change away wherever it is applied: the lines with words that it adds, or else those it removes. */
function fingerprint(edits: EditedLines): Set<string> {
  const signed = (sign: string): string[] =>
    [...edits].flatMap(([path, lines]) =>
      lines
        .filter((line) => line.startsWith(sign) && /[\p{L}\p{N}]/u.test(line))
        .map((line) => `${path}\0${sign}${line.slice(1).trim()}`),
    );
  const added = signed('+');
  return new Set(added.length > 0 ? added : signed('-'));
}

export function lineSet(...edits: EditedLines[]): Set<string> {
  const lines = edits.flatMap((one) => [...one]);
  return new Set(lines.flatMap(([path, edited]) => edited.map((line) => `${path}\0${line[0]}${line.slice(1).trim()}`)));
}

export interface Likeness {
  /** How many of the original's telling lines recur. */
  shared: number;
  total: number;
}

export function likenessOf(original: EditedLines, lines: Set<string>): Likeness {
  const wanted = [...fingerprint(original)];
  return { shared: wanted.filter((line) => lines.has(line)).length, total: wanted.length };
}

export function isWhole({ shared, total }: Likeness): boolean {
  return total > 0 && shared === total;
}

/** A cherry-pick or a squash, perhaps edited again. On the branch where the original was made, less will do. */
export function isCopy(likeness: Likeness, onItsBranch: boolean): boolean {
  const { shared, total } = likeness;
  return isWhole(likeness) || (shared * 2 >= total && shared >= (onItsBranch ? 1 : TELLING_LINES));
}
