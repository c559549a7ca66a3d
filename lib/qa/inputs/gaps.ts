import type { Case } from '../scenarios/cases.ts';
import type { Closure } from './closure.ts';
import { defeatsTracing } from './commands.ts';
import { type Glob, isExclusion, type Matcher, matcher } from './globs.ts';

export interface EmptyPattern {
  key: 'each' | 'surface';
  pattern: string;
  matches: Matcher;
}

function unmatched(patterns: string[], glob: Glob): string[] {
  return patterns.filter((pattern) => !isExclusion(pattern) && glob(pattern).length === 0);
}

export function emptyPatterns({ each, surfaces }: Case, glob: Glob): EmptyPattern[] {
  const [key, patterns] =
    each === undefined ? (['surface', unmatched(surfaces, glob)] as const) : (['each', [each]] as const);
  return patterns.map((pattern) => ({ key, pattern, matches: matcher([pattern]) }));
}

/** Why a case's inputs are not known well enough for it to carry. Null if they are. */
export function gapOf(one: Case, closure: Closure, glob: Glob): string | null {
  const [empty] = emptyPatterns(one, glob);
  if (empty) return `its ${empty.key} ${empty.pattern} matches no file`;
  const [lost] = unmatched(one.entries, glob);
  if (lost !== undefined) return `its entry ${lost} matches no file`;
  if (one.suite) return closure.gap && `its imports are not all known: ${closure.gap}`;
  if (one.entries.length + one.surfaces.length === 0) return 'it declares no entries or surfaces, so it always runs';
  if (one.inputs_complete) return null;
  if (one.entries.length === 0) return 'it has no entries and is not marked inputs_complete, so it always runs';
  if (closure.gap) return `its imports are not all known: ${closure.gap}`;
  return defeatsTracing(one.run ?? '') ? 'its command replaces NODE_OPTIONS, so what it reads cannot be traced' : null;
}
