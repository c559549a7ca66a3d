import { dirname, extname } from 'node:path';
import type { Plan } from '../../../schemas/plan.ts';
import type { Scenario, SuiteName } from '../../../schemas/scenario.ts';
import type { SuiteRecord } from '../../../schemas/suite.ts';
import { unique } from '../../loop/lists.ts';
import { isInstalled } from '../../process/preload/protocol.ts';
import type { Fingerprint } from '../inputs/fingerprint.ts';
import { type Matcher, matcher } from '../inputs/globs.ts';
import { isFile } from '../inputs/walk.ts';
import { RUNNERS } from './runners.ts';

export type SuiteScenario = Scenario & { suite: SuiteName };

export interface Disk {
  root: string;
  /** The files that git tracks or would track. */
  listing: string[];
  fingerprint: Fingerprint;
}

export function suitesOf({ scenarios }: Pick<Plan, 'scenarios'>): SuiteScenario[] {
  return scenarios.filter((scenario): scenario is SuiteScenario => scenario.suite !== undefined);
}

/** The files that `each` matches or, without one, that look like the runner's tests. */
export function likelyTests({ suite, each }: Pick<SuiteScenario, 'suite' | 'each'>, listing: string[]): string[] {
  const isLikely = matcher(each === undefined ? RUNNERS[suite].tests : [each]);
  return listing.filter((path) => isLikely(path) && !isInstalled(path));
}

/**
 * A new file can be handed to the runner if it stands beside a test of its kind. Any other may be outside the runner's
 * config, or the source of a test that a build makes, and only a whole run can tell.
 */
export function surelyTests(scenario: SuiteScenario, { files }: SuiteRecord): Matcher {
  const kindOf = (path: string): string => `${dirname(path)}/*${extname(path)}`;
  const kinds = new Set([...files.keys()].map(kindOf));
  const isPlausible: Matcher = (path) => scenario.each !== undefined || kinds.has(kindOf(path));
  return (path) => files.has(path) || (isPlausible(path) && likelyTests(scenario, [path]).length > 0);
}

/** Only the runner knows its tests, from its config. So they are those that it has run, and new files that look like more. */
export function testsOf({ root, listing }: Disk, scenario: SuiteScenario, record?: SuiteRecord): string[] {
  const others = new Set(record?.others);
  const likely = likelyTests(scenario, listing).filter((path) => !others.has(path));
  return unique([...(record?.files.keys() ?? []), ...likely])
    .filter((path) => isFile(root, path))
    .sort();
}
