import type { Lock } from '../../../schemas/session.ts';
import { differsByTicksOnly } from '../../authored/plan/ticks.ts';
import type { Repo } from '../../git/repo.ts';
import { type Breach, findBreaches } from '../../loop/plan/locks.ts';
import { type Branch, upstreamChange } from './merged-settings.ts';
import { see, textIn, type Where } from './places.ts';

/** A session, or its entry in the journal. */
export interface Holder extends Branch {
  locks: Lock[];
}

async function isAllowed(repo: Repo, holder: Holder, where: Where, { path, lock }: Breach): Promise<boolean> {
  if (lock.unticked !== undefined) return differsByTicksOnly(lock, (await textIn(repo, where, path)) ?? '');
  return (await upstreamChange(repo, holder, where, path))?.explains ?? false;
}

/** How one place differs from a session's locks, other than by ticks and by settings that the target brought. */
export async function sessionBreaches(repo: Repo, holder: Holder, where: Where): Promise<Breach[]> {
  const differences = findBreaches(holder.locks, await see(repo, holder.locks, where), where.place);
  const allowed = await Promise.all(differences.map((breach) => isAllowed(repo, holder, where, breach)));
  return differences.filter((_, at) => !allowed[at]);
}
