import type { Change, Receipt } from '../../schemas/receipt.ts';
import { isWhole, likenessOf, lineSet } from '../loop/push/copies.ts';
import { linesBetween, linesByCommit } from './edited-lines.ts';
import { changesByCommit, existing, isAncestor, newCommits } from './history.ts';
import type { Repo } from './repo.ts';

/** How far back a squash or a rebase of accepted work is looked for. */
const COMMITS_SEARCHED = 500;

/** Whether the accepted change is in the history of these tips, as it was or squashed or rebased. */
export async function hasLanded(repo: Repo, { base, head, files }: Receipt, tips: string[]): Promise<boolean> {
  if (tips.length === 0) return false;
  if (await isAncestor(repo, head, ...tips)) return true;
  const commits = await newCommits(repo, tips, [base], COMMITS_SEARCHED);
  const paths = new Set(files.map(({ path }) => path));
  const related = [...(await changesByCommit(repo, [...commits.keys()]))]
    .map(([commit, changes]) => ({ commit, changes: changes.filter(({ path }) => paths.has(path)) }))
    .filter(({ changes }) => changes.length > 0);
  const results = (changes: Change[]): string[] => changes.map(({ path, after }) => `${after} ${path}`);
  const changes = related.flatMap((one) => one.changes);
  if (paths.size === 0 || new Set(changes.map(({ path }) => path)).size < paths.size) return false;
  const reached = new Set(results(changes));
  if (results(files).every((result) => reached.has(result))) return true;

  // A squash that git merged with other edits to the same files has other bytes, and the same lines.
  if ((await existing(repo, [base, head])).length < 2) return false;
  const [accepted, landed] = await Promise.all([
    linesBetween(repo, base, head),
    linesByCommit(
      repo,
      related.map(({ commit }) => commit),
    ),
  ]);
  return isWhole(likenessOf(accepted, lineSet(...landed.values())));
}
