import { dirname, extname } from 'node:path';
import type { Plan } from '../../../schemas/plan.ts';
import type { Scenario, SuiteName } from '../../../schemas/scenario.ts';
import type { SuiteRecord } from '../../../schemas/suite.ts';
import { unique } from '../../loop/lists.ts';
import { isInstalled } from '../../process/preload/protocol.ts';
import type { Fingerprint } from '../inputs/fingerprint.ts';
import { type Matcher, matcher } from '../inputs/globs.ts';
import { isFile } from '../inputs/walk.ts';
import { loadRunner } from './load-runner.ts';
import type { Runner } from './runner.ts';

export type SuiteScenario = Scenario & { suite: SuiteName; runner: Runner };

export interface Disk {
  root: string;
  /** The files that git tracks or would track. */
  listing: string[];
  fingerprint: Fingerprint;
}

export async function loadSuites({ scenarios }: Pick<Plan, 'scenarios'>): Promise<SuiteScenario[]> {
  const suites: SuiteScenario[] = [];
  for (const scenario of scenarios) {
    const { suite } = scenario;
    if (suite) suites.push({ ...scenario, suite, runner: await loadRunner(suite) });
  }
  return suites;
}

/** The files that `each` matches or, without one, that look like the runner's tests. */
export function likelyTests({ runner, each }: SuiteScenario, listing: string[]): string[] {
  const isLikely = matcher(each === undefined ? runner.tests : [each]);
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
