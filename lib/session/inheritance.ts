import type { ReAcceptance, Session } from '../../schemas/session.ts';
import { changesBetween } from '../git/content.ts';
import { commitsBetween, existing, isAncestor, mergeBase, patchIds } from '../git/history.ts';
import { readRefs } from '../git/refs.ts';
import type { Repo } from '../git/repo.ts';
import { idsOf } from '../loop/lists.ts';
import { isSameChange } from '../loop/push/changes.ts';
import type { Source } from '../loop/rounds/lineage.ts';
import { forkPoint } from './base.ts';

/** How many of the newest commits are tried as a squash of the source's work. */
const SQUASH_SEARCH = 20;

/** Those of `commits` that are one of `originals`, or a rebased copy of one. */
async function copiesOf(repo: Repo, originals: string[], commits: string[]): Promise<string[]> {
  const [known, present] = [new Set(originals), new Set(commits)];
  const gone = await existing(
    repo,
    originals.filter((id) => !present.has(id)),
  );
  if (gone.length === 0) return commits.filter((id) => known.has(id));
  const [old, current] = await Promise.all([patchIds(repo, gone), patchIds(repo, commits)]);
  const patches = new Set<string | undefined>(old.values());
  return commits.filter((id) => known.has(id) || patches.has(current.get(id)));
}

/** The newest commit at which the branch makes exactly the change that the source ended with. */
async function whereSourceEnds(
  repo: Repo,
  source: Source,
  base: string,
  commits: string[],
): Promise<string | undefined> {
  const ends = [source.base, source.head].filter((commit) => commit !== null);
  const [from, to] = await existing(repo, ends);
  const change = source.receipt?.files ?? (from && to ? await changesBetween(repo, from, to) : []);
  for (const commit of commits.slice(-SQUASH_SEARCH).reverse()) {
    if (isSameChange(change, await changesBetween(repo, base, commit))) return commit;
  }
  return undefined;
}

export interface Inheritance {
  commits: ReAcceptance;
  /** Where the inherited work ends. */
  boundary: string;
  /** A commit that is known to hold what the source ended with, on the same base. */
  intact: string | null;
}

async function inheritedFrom(
  repo: Repo,
  source: Source,
  base: string,
  head: string,
  commits: string[],
): Promise<[string[], string | null]> {
  if (source.head === null) return [commits, null];
  if (await isAncestor(repo, source.head, head)) {
    return [idsOf(await commitsBetween(repo, base, source.head)), base === source.base ? source.head : null];
  }
  const squash = await whereSourceEnds(repo, source, base, commits);
  if (squash) return [commits.slice(0, commits.indexOf(squash) + 1), squash];
  const [from, to] = await existing(repo, [source.base ?? base, source.head]);
  const originals = from && to ? idsOf(await commitsBetween(repo, from, to)) : [];
  return [await copiesOf(repo, originals, commits), to && base === source.base ? to : null];
}

/** Sorts the commits since the base into the source's and the rest. Null for a fresh start. */
export async function findInheritance(
  repo: Repo,
  source: Source | null,
  base: string,
  head: string,
): Promise<Inheritance | null> {
  const commits = idsOf(await commitsBetween(repo, base, head));
  if (!source && commits.length === 0) return null;
  const [inherited, intact] = source ? await inheritedFrom(repo, source, base, head, commits) : [[], null];
  const own = new Set(inherited);
  return {
    commits: {
      source_session: source?.id ?? null,
      inherited_commits: inherited,
      off_loop_commits: commits.filter((id) => !own.has(id)),
    },
    boundary: source ? (inherited.at(-1) ?? base) : head,
    intact,
  };
}

/** Follows history that was rewritten since the last stop: the base moves up, and commits are found again by patch. */
export async function realign(repo: Repo, session: Session, head: string): Promise<Session> {
  if (head === session.head || (await isAncestor(repo, session.head, head))) return session;
  const fork = await forkPoint(repo, { head, branch: session.branch, refs: await readRefs(repo) });
  const kept = (await mergeBase(repo, head, await existing(repo, [session.base]))) ?? head;
  const base = fork !== null && fork !== head && (await isAncestor(repo, kept, fork)) ? fork : kept;
  const { lineage, 're-acceptance': before } = session;
  if (!lineage || !before) return { ...session, base };

  const commits = idsOf(await commitsBetween(repo, base, head));
  const inherited = await copiesOf(repo, before.inherited_commits, commits);
  const offLoop = await copiesOf(repo, before.off_loop_commits, commits);
  return {
    ...session,
    base,
    're-acceptance': { ...before, inherited_commits: inherited, off_loop_commits: offLoop },
    lineage: {
      ...lineage,
      boundary: (before.source_session ? inherited : offLoop).at(-1) ?? base,
      delta_from: base === session.base ? lineage.delta_from : null,
    },
  };
}
