/** When each scenario runs. */
import { isDriven } from '../../../schemas/scenario.ts';
import type { Decision } from './decision.ts';

export function isRunnable({ action, case: one }: Decision): boolean {
  return action === 'run' && !isDriven(one);
}

/** The ids of the scenarios that these need, at any remove. */
function neededBy(some: Decision[], all: Decision[]): Set<string> {
  const needs = new Map(all.map(({ case: { scenario, needs } }) => [scenario, needs]));
  const needed = new Set(some.flatMap((decision) => decision.case.needs));
  for (const id of needed) for (const further of needs.get(id) ?? []) needed.add(further);
  return needed;
}

function rerun(decision: Decision, reason: string): Decision {
  return { ...decision, action: 'run', reason, carried: [] };
}

/**
 * A scenario runs when one that it needs has cause to, since no trace need show what it takes from that one. A suite's
 * record does show it. And whatever runs has those that it needs run first. `decisions` have each after its needs.
 */
export function withNeeds(decisions: Decision[]): Decision[] {
  const renewed = new Set<string>();
  const forward = decisions.map((decision) => {
    const { scenario, needs, suite } = decision.case;
    const cause = needs.find((id) => renewed.has(id));
    const isSettled = decision.action === 'run' || suite || (isDriven(decision.case) && decision.current);
    const next = cause === undefined || isSettled ? decision : rerun(decision, `it needs ${cause}, which runs`);
    if (isRunnable(next) && (cause !== undefined || !next.routine)) renewed.add(scenario);
    return next;
  });
  const dependents = new Map<string, string>();
  const backward = forward.toReversed().map((decision) => {
    const { scenario, needs } = decision.case;
    const dependent = isDriven(decision.case) ? undefined : dependents.get(scenario);
    const isWhole = decision.action === 'run' && decision.carried.length === 0;
    const next = dependent === undefined || isWhole ? decision : rerun(decision, `${dependent} runs, and needs it`);
    if (next.action === 'run') for (const id of needs) dependents.set(id, scenario);
    return next;
  });
  return backward.reverse();
}

/**
 * Which of the pending cases may run side by side now. A marked smoke, and what it needs, comes before the rest. One
 * job takes a scenario at a time, so that what it rebuilds is seen before the next one's turn.
 */
export function nextWave(pending: Decision[], all: Decision[], jobs: number): Decision[] {
  const marked = pending.filter(({ smoke, case: one }) => one.smoke && (smoke || one.suite));
  const needed = neededBy(marked, all);
  const first = pending.filter((decision) => marked.includes(decision) || needed.has(decision.case.scenario));
  const candidates = marked.length > 0 ? first : pending;
  const waiting = new Set(pending.map((decision) => decision.case.scenario));
  const ready = candidates.filter((decision) => !decision.case.needs.some((id) => waiting.has(id)));
  return jobs > 1 ? ready : ready.filter((decision) => decision.case.scenario === ready[0]?.case.scenario);
}

/** Works through the items in order, so many at a time. After an error no more are begun. */
export async function inParallel<Item>(
  items: Item[],
  jobs: number,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const queue = (function* () {
    yield* items;
  })();
  const worker = async (): Promise<void> => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: Math.min(jobs, items.length) }, worker));
}
