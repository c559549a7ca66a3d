import { namedTarget, tipsOf } from '../loop/branch/targets.ts';
import { readRefs } from './refs.ts';
import type { Repo } from './repo.ts';

/** Where a session's target stands. */
export async function targetTips(repo: Repo, target: string | null): Promise<string[]> {
  return target === null ? [] : tipsOf(namedTarget(await readRefs(repo), target));
}
