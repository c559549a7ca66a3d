import type { Plan } from '../../../schemas/plan.ts';
import { GOAL_FILE } from '../../authored/locations.ts';
import { sha256 } from '../../git/content.ts';
import { leadingId, WHOLE_PLAN } from '../../loop/plan/criteria.ts';
import { oneLine } from '../../loop/text/printable.ts';
import { type Block, BOLD_HEADING, parseBlocks } from '../../markdown/blocks.ts';
import { clearBoxes } from '../../markdown/boxes.ts';

interface Section {
  depth: number;
  line: number;
  blocks: Block[];
}

function sectionsOf(blocks: Block[]): Section[] {
  const sections: Section[] = [{ depth: BOLD_HEADING, line: 0, blocks: [] }];
  for (const block of blocks) {
    if (block.kind === 'heading' && block.depth < BOLD_HEADING) sections.push({ ...block, blocks: [] });
    sections.at(-1)?.blocks.push(block);
  }
  return sections;
}

/** The sections that pass a test, with their subsections. */
function withSubsections(sections: Section[], test: (section: Section) => boolean): Section[] {
  let inside = Number.POSITIVE_INFINITY;
  return sections.filter((section) => {
    if (section.depth <= inside) inside = test(section) ? section.depth : Number.POSITIVE_INFINITY;
    return section.depth >= inside;
  });
}

/**
 * A digest of the acceptance contract: every section that states a criterion, whole, since what a criterion
 * demands is often spelt out beneath it. A plan that names none is all contract. Scenarios and ticks are never
 * part of it, and neither is the goal of a review with no plan, which no scenario was written for.
 */
export function contractDigest({ path, criteria, gates, scenarios }: Plan, text: string): string {
  if (path === GOAL_FILE) return sha256(path);
  const ids = new Set(criteria.map(({ id }) => id));
  const lines = new Set(criteria.map(({ line }) => line));
  const headings = new Set(scenarios.filter(({ file }) => file === path).map(({ line }) => line));
  const statesCriterion = ({ blocks }: Section): boolean =>
    ids.has(WHOLE_PLAN) ||
    blocks.some(({ line }) => lines.has(line)) ||
    blocks.some((block) => block.text.split('\n').some((line) => ids.has(leadingId(line)?.id ?? '')));

  const sections = sectionsOf(parseBlocks(clearBoxes(text), path));
  const excluded = new Set(withSubsections(sections, ({ line }) => headings.has(line)));
  const wording = withSubsections(
    sections.filter((section) => !excluded.has(section)),
    statesCriterion,
  ).flatMap(({ blocks }) => blocks.map((block) => oneLine(block.text)));
  return sha256(JSON.stringify([criteria.map(({ id, text }) => ({ id, text })), gates, wording]));
}
