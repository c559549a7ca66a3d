export interface Branch {
  /** Null for a local branch. */
  remote: string | null;
  name: string;
  tip: string;
}

export interface Refs {
  branches: Branch[];
  /** The remote's word on it, or else the user's setting, where either is known. */
  defaultBranch: string | null;
}

const LONG_LIVED = [/^main$/, /^master$/, /^trunk$/, /^develop$/, /^dev$/, /^release\//];

export function isRemote({ remote }: Branch): boolean {
  return remote !== null;
}

export function tipsOf(branches: Branch[]): string[] {
  return [...new Set(branches.map(({ tip }) => tip))];
}

/** The branches that work is usually merged into, the likeliest first. */
function longLived({ branches, defaultBranch }: Refs): Branch[] {
  const byDefault = branches.filter(({ name }) => name === defaultBranch);
  const usual = LONG_LIVED.flatMap((pattern) => branches.filter(({ name }) => pattern.test(name)));
  return [...new Set([...byDefault, ...usual])];
}

/** The long-lived branches as the remote has them. */
export function publishedTargets(refs: Refs): Branch[] {
  return longLived(refs).filter(isRemote);
}

/** Where the remote has none, local ones stand in. Nothing stands in for the foremost of those. */
export function likelyTargets(refs: Refs, branch: string | null): Branch[] {
  const published = publishedTargets(refs);
  if (published.length > 0) return published;
  const local = longLived(refs);
  return local[0]?.name === branch ? [] : local.filter(({ name }) => name !== branch);
}

/** A target as the remote has it, so that a stale or unpushed local copy changes nothing. */
export function namedTarget({ branches }: Refs, name: string | null): Branch[] {
  const copies = branches.filter((branch) => branch.name === name);
  return copies.some(isRemote) ? copies.filter(isRemote) : copies;
}

/** The branch that a user means by `main`, `origin/main` or a full ref. */
export function branchMeant({ branches }: Refs, typed: string): Branch | undefined {
  const spellings = ({ remote, name }: Branch): string[] =>
    remote === null
      ? [name, `heads/${name}`, `refs/heads/${name}`]
      : [name, `${remote}/${name}`, `remotes/${remote}/${name}`, `refs/remotes/${remote}/${name}`];
  return branches.find((branch) => spellings(branch).includes(typed));
}
