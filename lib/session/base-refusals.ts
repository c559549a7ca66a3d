import { CONFIG_FILE } from '../authored/locations.ts';
import { isShallow } from '../git/history.ts';
import { remoteNames } from '../git/refs.ts';
import type { Repo } from '../git/repo.ts';
import { likelyTargets, type Refs } from '../loop/branch/targets.ts';
import { unique } from '../loop/lists.ts';
import { Refusal } from '../loop/problem.ts';
import { quote } from '../loop/text/shell-words.ts';
import { listed } from '../loop/text/wording.ts';

export interface GivenBase {
  name: string;
  from: 'flag' | 'config';
}

export function historyMissing(target: string): Refusal {
  const message = `This shallow clone lacks the history that shows where the branch left ${target}.`;
  return new Refusal({ code: 'shallow-history', message, fix: 'Fetch it:', commands: ['git fetch --unshallow'] });
}

/** A shallow clone usually has one branch alone, so there the likely cause is that the target was never fetched. */
export async function unknownBase(repo: Repo, refs: Refs, { name, from }: GivenBase): Promise<Refusal> {
  const [remotes, shallow] = await Promise.all([remoteNames(repo), isShallow(repo)]);
  const remote =
    remotes.find((one) => name.startsWith(`${one}/`)) ?? remotes.find((one) => one === 'origin') ?? remotes[0];
  const problem = {
    code: 'base-unknown' as const,
    file: from === 'config' ? CONFIG_FILE : undefined,
    message: `${from === 'config' ? 'base:' : '--base'} ${name} names no branch or commit here that shares history with HEAD.`,
  };
  if (shallow && remote) {
    const commands = [`git remote set-branches ${quote(remote)} '*'`, `git fetch --unshallow ${quote(remote)}`];
    return new Refusal({
      ...problem,
      fix: 'This clone is shallow. Fetch the other branches and their history:',
      commands,
    });
  }
  const likely = unique(likelyTargets(refs, null).map((branch) => branch.name));
  const such = likely.length > 0 ? `, such as ${listed(likely, 5)}` : '';
  const fetch = remote ? ' If the remote has it, run git fetch first.' : '';
  return new Refusal({
    ...problem,
    fix: `Name the branch that this work will be merged into${such}, or a commit.${fetch}`,
  });
}
