import type { Scenario } from '../../../schemas/scenario.ts';
import { oneLine } from '../../loop/text/printable.ts';
import { quotePath } from '../../loop/text/shell-words.ts';
import { digest } from '../inputs/disk.ts';

/** What gets one row: a scenario, or one file of an `each` scenario. */
export interface Case extends Scenario {
  /** The id in the plan. */
  scenario: string;
  /** A digest of the scenario as written, wherever in the plan it stands. */
  definition: string;
}

function forFile(base: Case, file: string): Case {
  const filled = (pattern: string): string => pattern.replaceAll('{file}', () => file);
  return {
    ...base,
    id: `${base.id}:${file}`,
    each: undefined,
    run: base.run?.replace(/(["']?)\{file\}\1/g, () => quotePath(file)),
    entries: base.entries.map(filled),
    surfaces: base.surfaces.map(filled),
  };
}

/** An `each` that matches nothing stays as one case, with `each` still set, so that it cannot pass by vanishing. */
export function casesOf(scenarios: Scenario[], filesMatching: (glob: string) => string[]): Case[] {
  return scenarios.flatMap((scenario) => {
    const { id, prose, covers, run, entries, surfaces, inputs_complete, env, timeout, each } = scenario;
    const definition = digest([oneLine(prose), covers, run, entries, surfaces, inputs_complete, env, timeout, each]);
    const base = { ...scenario, scenario: id, definition };
    const files = each === undefined ? [] : filesMatching(each);
    return files.length === 0 ? [base] : files.map((file) => forFile(base, file));
  });
}

/** The declared variables with their values, as the case would see them. */
export function declaredEnv({ env }: Case, outer: NodeJS.ProcessEnv): [name: string, value: string | undefined][] {
  return Array.isArray(env) ? env.map((name) => [name, outer[name]]) : Object.entries(env);
}
