import type { Change } from '../../schemas/receipt.ts';
import { CONTENT_ONLY, parseChanges } from './content.ts';
import { git, gitFailure, gitOrNull, type Repo, records, tryGit } from './repo.ts';

export interface Commit {
  id: string;
  subject: string;
}

/** The commit that a revision leads to, or null if this clone does not have one. */
export function resolveCommit(repo: Repo, rev: string): Promise<string | null> {
  return gitOrNull(repo, ['rev-parse', '--quiet', '--verify', '--end-of-options', `${rev}^{commit}`]);
}

/** Commits that change content, oldest first. */
export async function commitsBetween(repo: Repo, from: string, to: string): Promise<Commit[]> {
  const flags = ['--reverse', '--topo-order', '--full-history', '--format=%x00%H %s'];
  const output = await git(repo, ['rev-list', ...flags, to, `^${from}`, ...CONTENT_ONLY]);
  return [...output.matchAll(/\0(\w+) ([^\n]*)/g)].map(([, id = '', subject = '']) => ({ id, subject }));
}

/** With several others, this is the latest point that `commit` shares with any of them. */
export async function mergeBase(repo: Repo, commit: string, others: string[]): Promise<string | null> {
  return others.length === 0 ? null : gitOrNull(repo, ['merge-base', commit, ...others]);
}

/** A commit that this clone does not have is nobody's ancestor. */
export async function isAncestor(repo: Repo, ancestor: string, ...of: string[]): Promise<boolean> {
  const args = ['rev-list', '--max-count=1', '--stdin'];
  const result = await tryGit(repo, args, `${[ancestor, ...of.map((id) => `^${id}`)].join('\n')}\n`);
  if (result.code === 0) return result.stdout.length === 0;
  if ((await resolveCommit(repo, ancestor)) === null) return false;
  throw gitFailure(args, result);
}

/** What `tip` has that none of `known` reaches, and the known commits that it is built on. */
export async function newCommits(
  repo: Repo,
  tip: string,
  known: string[],
  limit = -1,
): Promise<{ commits: string[]; boundary: string[] }> {
  const revisions = [tip, ...known.map((id) => `^${id}`)].join('\n');
  const lines = records(
    await git(repo, ['rev-list', '--boundary', `--max-count=${limit}`, '--stdin'], `${revisions}\n`),
    '\n',
  );
  return {
    commits: lines.filter((line) => !line.startsWith('-')),
    boundary: lines.filter((line) => line.startsWith('-')).map((line) => line.slice(1)),
  };
}

/** Every change that any of these commits makes. */
export async function changesIn(repo: Repo, commits: string[]): Promise<Change[]> {
  if (commits.length === 0) return [];
  const flags = ['--stdin', '-r', '-z', '--root', '--no-renames', '--no-commit-id'];
  return parseChanges(await git(repo, ['diff-tree', ...flags, ...CONTENT_ONLY], `${commits.join('\n')}\n`));
}

/** Each commit's patch id, which a rebase keeps. Context is left out, since a newer base may have changed it. */
export async function patchIds(repo: Repo, commits: string[]): Promise<Map<string, string>> {
  if (commits.length === 0) return new Map();
  const flags = ['--stdin', '-p', '--root', '--unified=0', '--full-index'];
  const patches = await git(repo, ['diff-tree', ...flags, ...CONTENT_ONLY], `${commits.join('\n')}\n`);
  const lines = records(await git(repo, ['patch-id', '--stable'], patches), '\n');
  return new Map(lines.map((line) => line.split(' ')).map(([patch = '', commit = '']) => [commit, patch]));
}

/** Whether one of `commits` makes the same edits as one of `originals`, or as all of base..head squashed. */
export async function hasCopy(
  repo: Repo,
  commits: string[],
  { base, head }: { base: string; head: string },
  originals: string[] = [],
): Promise<boolean> {
  if ((await existing(repo, [base, head])).length < 2) return false;
  // Given two ids on a line, diff-tree takes the second for the parent of the first.
  const [whole, each, candidates] = await Promise.all([
    patchIds(repo, [`${head} ${base}`]),
    patchIds(repo, await existing(repo, originals)),
    patchIds(repo, commits),
  ]);
  const known = new Set([...whole.values(), ...each.values()]);
  return [...candidates.values()].some((patch) => known.has(patch));
}

/** Every commit that a local branch has pointed at, under this name or an earlier one. */
export async function formerTips(repo: Repo, branch: string): Promise<string[]> {
  return records(await git(repo, ['rev-list', '--walk-reflogs', `refs/heads/${branch}`, '--']), '\n');
}

/** Those of the commits that this clone still has. */
export async function existing(repo: Repo, commits: string[]): Promise<string[]> {
  if (commits.length === 0) return [];
  const output = await git(repo, ['cat-file', '--batch-check=%(objectname)'], `${commits.join('\n')}\n`);
  return records(output, '\n').filter((line) => !line.endsWith(' missing'));
}

export async function isShallow(repo: Repo): Promise<boolean> {
  return (await git(repo, ['rev-parse', '--is-shallow-repository'])).trim() === 'true';
}
