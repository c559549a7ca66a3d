import type { JournalEntry } from '../../schemas/journal.ts';
import { isAncestor, isShallow, mergeBase, newCommits, resolveCommit } from '../git/history.ts';
import { type Refs, remoteTrunkTips, trunkTips } from '../git/refs.ts';
import type { Repo } from '../git/repo.ts';
import { Refusal } from '../loop/problem.ts';
import type { Source } from '../loop/rounds/lineage.ts';

export interface Position {
  head: string;
  branch: string | null;
  refs: Refs;
}

function historyMissing(what: string): Refusal {
  const message = `This shallow clone lacks the history that shows where the branch left ${what}.`;
  return new Refusal({ code: 'shallow-history', message, fix: 'Fetch it:', commands: ['git fetch --unshallow'] });
}

/** Where the branch left the default branch, if there is one. */
export async function forkPoint(repo: Repo, { head, branch, refs }: Position): Promise<string | null> {
  const tips = trunkTips(refs, branch);
  const fork = await mergeBase(repo, head, tips);
  if (fork === null && tips.length > 0 && (await isShallow(repo))) throw historyMissing(refs.trunk ?? '');
  return fork;
}

export async function namedBase(repo: Repo, head: string, name: string): Promise<string> {
  const commit = await resolveCommit(repo, name);
  const base = commit && (await mergeBase(repo, head, [commit]));
  if (base) return base;
  if (commit && (await isShallow(repo))) throw historyMissing(name);
  const fix = 'Give a branch or a commit that shares history with HEAD.';
  throw new Refusal({ code: 'base-unknown', message: `--base ${name} leads to no ancestor of HEAD.`, fix });
}

/** The source's base, unless the work has since been moved onto a newer default branch. */
async function sourceBase(
  repo: Repo,
  { base, head: last }: Source,
  head: string,
  fork: string | null,
): Promise<string | null> {
  if (base === null || !(await isAncestor(repo, base, head))) return null;
  if (fork === null || !(await isAncestor(repo, base, fork))) return base;
  const workIsOnTrunk = last !== null && last !== base && (await isAncestor(repo, last, fork));
  return workIsOnTrunk ? base : fork;
}

/** A receipt vouches for all that a push would carry, so unaccepted work that is not yet pushed may not hide below the base. */
async function beforeUnreviewed(repo: Repo, base: string, entries: JournalEntry[], refs: Refs): Promise<string> {
  const accepted = new Set(entries.flatMap(({ receipt, commits }) => (receipt ? commits : [])));
  const unreviewed = entries.filter(({ commits }) => commits.some((commit) => !accepted.has(commit)));
  if (unreviewed.length === 0) return base;
  const unpushed = new Set((await newCommits(repo, base, remoteTrunkTips(refs))).commits);
  const oldest = unreviewed.findLast(({ commits }) =>
    commits.some((commit) => unpushed.has(commit) && !accepted.has(commit)),
  );
  return oldest && (await isAncestor(repo, oldest.base, base)) ? oldest.base : base;
}

export async function defaultBase(
  repo: Repo,
  position: Position,
  source: Source | null,
  entries: JournalEntry[],
): Promise<string> {
  const fork = await forkPoint(repo, position);
  const base = (source && (await sourceBase(repo, source, position.head, fork))) ?? fork ?? position.head;
  return beforeUnreviewed(repo, base, entries, position.refs);
}
