import { isContent } from './content.ts';
import { git, type Repo, records } from './repo.ts';

export interface WorkTree {
  /** Null before the first commit. */
  head: string | null;
  /** Null on a detached HEAD. */
  branch: string | null;
  /** Tracked paths that differ from HEAD, staged or not. */
  modified: string[];
  untracked: string[];
}

/** How many fields come before the path in each kind of `--porcelain=v2` record. */
const FIELDS_BEFORE_PATH: Record<string, number> = { '1': 8, u: 10, '?': 1 };

export async function readWorkTree(repo: Repo): Promise<WorkTree> {
  const flags = ['--porcelain=v2', '--branch', '--no-ahead-behind', '-z', '--untracked-files=all', '--no-renames'];
  const lines = records(await git(repo, ['--no-optional-locks', 'status', ...flags]), '\0');
  const header = (name: string, none: string): string | null => {
    const value = lines.find((line) => line.startsWith(`# branch.${name} `))?.split(' ')[2];
    return value === undefined || value === none ? null : value;
  };
  const paths = (...kinds: string[]): string[] =>
    lines
      .filter((line) => kinds.includes(line.charAt(0)))
      .map((line) => line.split(' ').slice(FIELDS_BEFORE_PATH[line.charAt(0)]).join(' '))
      .filter(isContent);
  return {
    head: header('oid', '(initial)'),
    branch: header('head', '(detached)'),
    modified: paths('1', 'u'),
    untracked: paths('?'),
  };
}

/** The blobs that the index holds at or under these paths. Inside a hook, that is the index being committed. */
export async function indexedBlobs(repo: Repo, paths: string[]): Promise<Map<string, string>> {
  const output = await git(repo, ['--literal-pathspecs', 'ls-files', '--stage', '-z', '--', ...paths]);
  return new Map(
    records(output, '\0').map((record) => [record.slice(record.indexOf('\t') + 1), record.split(' ')[1] ?? '']),
  );
}

/** Paths at or under these that the commit in the making would add or change. */
export async function stagedPaths(repo: Repo, paths: string[]): Promise<string[]> {
  const flags = ['--cached', '--name-only', '-z', '--no-renames', '--diff-filter=d'];
  return records(await git(repo, ['--literal-pathspecs', 'diff', ...flags, '--', ...paths]), '\0');
}

/** The blobs that git would store for these files, after its own line-ending conversion. */
export async function blobsIfStored(repo: Repo, paths: string[]): Promise<Map<string, string>> {
  if (paths.length === 0) return new Map();
  const ids = records(await git(repo, ['hash-object', '--', ...paths]), '\n');
  return new Map(paths.map((path, at) => [path, ids[at] ?? '']));
}
