import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../schemas/config.ts';
import type { Lock, Mode } from '../../schemas/session.ts';
import { CONFIG_FILE, sidecarOf } from '../authored/locations.ts';
import { untickedHash } from '../authored/plan/ticks.ts';
import type { Repo } from '../git/repo.ts';
import { Refusal } from '../loop/problem.ts';
import { ARCHETYPES } from '../loop/rounds/archetypes.ts';
import type { Source } from '../loop/rounds/lineage.ts';
import { hasBoxes } from '../markdown/boxes.ts';
import { readBytes } from './files.ts';
import { TEMPLATES_DIR } from './layout.ts';
import { takeLocks } from './locks.ts';

export interface ToLock {
  head: string;
  /** Paths are from the repository root. */
  plan: string;
  /** What `--lock` named. */
  extra: string[];
  source: Source | null;
  mode: Mode;
  config: Config;
}

function pathsToLock({ root }: Repo, { plan, extra, source }: ToLock): string[] {
  const exists = (path: string): boolean => existsSync(join(root, path));
  const missing = extra.find((path) => !exists(path));
  if (missing) {
    throw new Refusal({
      code: 'lock-missing',
      file: missing,
      message: 'There is no such file to lock.',
      fix: 'Correct the --lock path.',
    });
  }
  const sourcePlan = source ? [source.plan.path, sidecarOf(source.plan.path)] : [];
  const inherited = source?.locks.map(({ path }) => path).filter((path) => !sourcePlan.includes(path)) ?? [];
  return [plan, CONFIG_FILE, `${TEMPLATES_DIR}/`, ...[sidecarOf(plan), ...extra, ...inherited].filter(exists)];
}

/** The locks of a new session. Where the plan is the contract being executed, its boxes may be ticked. */
export async function sessionLocks(repo: Repo, wanted: ToLock): Promise<Lock[]> {
  const { head, plan, mode, config } = wanted;
  const text = readBytes(repo.root, plan)?.toString() ?? '';
  const allowsTicks = ARCHETYPES[mode].lock === 'spec' && config.plan.ticks && hasBoxes(text);
  const locks = await takeLocks(repo, head, pathsToLock(repo, wanted));
  return locks.map((lock) => (allowsTicks && lock.path === plan ? { ...lock, unticked: untickedHash(text) } : lock));
}
