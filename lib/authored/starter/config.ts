import { stringify } from 'yaml';
import { type Peek, type Proposed, proposeScenarios } from './scenarios.ts';

export const GUIDELINES = ['REVIEW.md', 'AGENTS.md', 'CLAUDE.md'];

export interface Starter {
  text: string;
  /** What it proposes, for the user to check. */
  notes: string[];
}

export interface Surroundings {
  peek: Peek;
  base: string | null;
  /** The config's JSON Schema, from the config's folder. */
  schemaPath: string;
  /** The other keys, commented out. */
  template: string;
}

/** One of these files is often a link to another, or a line that imports it. */
function proposeGuidelines(peek: Peek): string[] {
  const texts = GUIDELINES.map((file) => peek(file)?.trim() ?? '');
  return GUIDELINES.filter((_, at) => /\s/.test(texts[at] ?? '') && texts.indexOf(texts[at] ?? '') === at);
}

function describe({ id, spec, from }: Proposed): string {
  return `  Scenario ${id}, from ${from}: ${typeof spec === 'string' ? spec : `the ${spec.suite} suite`}`;
}

/** The config that `init` writes. A standard that the repository already shows takes the place of its commented example. */
export function starterConfig({ peek, base, schemaPath, template }: Surroundings): Starter {
  const [scenarios, guidelines] = [proposeScenarios(peek), proposeGuidelines(peek)];
  const settings = {
    ...(base && { base }),
    ...(scenarios.length > 0 && { qa: { scenarios: Object.fromEntries(scenarios.map(({ id, spec }) => [id, spec])) } }),
    ...(guidelines.length > 0 && { review: { guidelines } }),
  };
  const body = Object.entries(settings).reduce(
    (text, [key, value]) =>
      text.replace(new RegExp(`^# ${key}:.*\\n(?:#.*\\n)*`, 'm'), () => stringify({ [key]: value })),
    template,
  );
  const found = [
    ...(base ? [`  Work is merged into ${base}.`] : []),
    ...scenarios.map(describe),
    ...guidelines.map((file) => `  The reviewer is given ${file}.`),
  ];
  const intro =
    'The config sets these standards for every plan. A scenario that fails blocks acceptance, so check them:';
  return {
    text: `# yaml-language-server: $schema=${schemaPath}\n${body}`,
    notes: found.length > 0 ? [intro, ...found] : [],
  };
}
