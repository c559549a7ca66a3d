import type { Scenario } from '../../schemas/scenario.ts';
import { idsOf } from './lists.ts';
import type { Problem } from './problem.ts';
import { listed } from './text/wording.ts';

type Needing = Pick<Scenario, 'id' | 'needs'>;

/** The scenarios in their own order, except that each comes after those it needs. `onCircle` gets the ids around one. */
export function inOrder<One extends Needing>(scenarios: One[], onCircle?: (one: One, ids: string[]) => void): One[] {
  const byId = new Map(scenarios.map((one) => [one.id, one]));
  const placed = new Set<One>();
  const place = (one: One | undefined, trail: string[]): void => {
    if (!one || placed.has(one)) return;
    if (trail.includes(one.id)) onCircle?.(one, [...trail.slice(trail.indexOf(one.id)), one.id]);
    else {
      for (const id of new Set(one.needs)) place(byId.get(id), [...trail, one.id]);
      placed.add(one);
    }
  };
  for (const one of scenarios) place(one, []);
  return [...placed];
}

/** Each `needs` that names no scenario, and each circle of them. Give it the repository's scenarios too. */
export function needsProblems(scenarios: Scenario[]): Problem[] {
  const ids = idsOf(scenarios);
  const problems = scenarios.flatMap(({ id, needs, file, line }): Problem[] => {
    const unknown = needs.filter((name) => !ids.includes(name));
    if (unknown.length === 0) return [];
    const others = ids.filter((name) => name !== id);
    const message = `Scenario ${id} needs ${listed(unknown)}, and there is no such scenario.`;
    const fix = others.length > 0 ? `Name any of: ${listed(others, 30)}.` : 'Add that scenario, or take out "needs".';
    return [{ code: 'needs-unknown', file, line, message, fix }];
  });
  inOrder(scenarios, ({ file, line }, circle) => {
    const message = `The scenarios need each other in a circle: ${circle.join(' needs ')}.`;
    problems.push({ code: 'needs-circle', file, line, message, fix: 'Take one of them out of a "needs".' });
  });
  return problems;
}
