import type { Config } from '../../../schemas/config.ts';
import type { Plan } from '../../../schemas/plan.ts';
import { needsProblems } from '../../loop/needs.ts';
import { WHOLE_PLAN } from '../../loop/plan/criteria.ts';
import { Refusal } from '../../loop/problem.ts';
import { asTyped } from '../../loop/text/printable.ts';
import { lineOfKey } from '../data.ts';
import { CONFIG_FILE } from '../locations.ts';
import { fitted } from './scenarios.ts';

/**
 * Puts the repository's scenarios ahead of the plan's own. A plan cannot replace one by taking its name:
 * both then run, the repository's as `repo-<name>`. `configText` only gives them their lines.
 */
export function withStandards(plan: Plan, config: Config, configText: string): Plan {
  const idOf = (name: string): string => (plan.scenarios.some(({ id }) => id === name) ? idOf(`repo-${name}`) : name);
  const standards = Object.entries(config.qa.scenarios).map(([name, spec]) => {
    const line = lineOfKey(asTyped(configText), ['qa', 'scenarios', name]);
    const covers = plan.format === 'goal' ? [WHOLE_PLAN] : spec.covers;
    const needs = spec.needs.map((other) => (other in config.qa.scenarios ? idOf(other) : other));
    return fitted({ ...spec, id: idOf(name), covers, needs, prose: '', file: CONFIG_FILE, line }, plan.criteria);
  });
  const scenarios = [...standards, ...plan.scenarios];
  const problems = needsProblems(scenarios);
  if (problems.length > 0) throw new Refusal(...problems);
  return { ...plan, scenarios };
}
