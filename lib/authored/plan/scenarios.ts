import type { Criterion } from '../../../schemas/plan.ts';
import { type Scenario, scenarioSpec } from '../../../schemas/scenario.ts';
import { idsOf } from '../../loop/lists.ts';
import { canonicalId, idsIn } from '../../loop/plan/criteria.ts';
import { type Problem, problemsOf, Refusal } from '../../loop/problem.ts';
import { listed } from '../../loop/text/wording.ts';
import { type Block, BOLD_HEADING, isProse, isYamlFence } from '../../markdown/blocks.ts';
import { parseYaml } from '../data.ts';

export interface Draft {
  file: string;
  heading: Block;
  body: Block[];
}

/** Splits at the headings of the level that holds the first fence. With no fence at all, it is ordinary prose. */
export function draftsIn(blocks: Block[], file: string): Draft[] {
  const isHeading = (block: Block): boolean => block.kind === 'heading' && block.depth < BOLD_HEADING;
  const firstFence = blocks.findIndex(
    (block) => isYamlFence(block) || (block.kind === 'code' && /^\s*(?:covers|run):/m.test(block.text)),
  );
  if (firstFence < 0) return [];
  const level = blocks.slice(0, firstFence).findLast(isHeading)?.depth;
  if (level === undefined) {
    const fix = 'Put a "### <id>" heading above it.';
    throw new Refusal({
      code: 'scenario-invalid',
      file,
      line: blocks[firstFence]?.line,
      message: 'This scenario has no id.',
      fix,
    });
  }
  const drafts: Draft[] = [];
  for (const block of blocks) {
    if (isHeading(block) && block.depth <= level) drafts.push({ file, heading: block, body: [] });
    else drafts.at(-1)?.body.push(block);
  }
  return drafts.filter(({ heading, body }) => heading.depth === level || body.some(isYamlFence));
}

function isOutside(path: string): boolean {
  return path.startsWith('/') || path.split('/').includes('..');
}

function toScenario({ file, heading, body }: Draft, criteria: string[]): Scenario {
  const id = heading.text.trim();
  const [fence, extra] = body.filter(isYamlFence);
  const refuse = (code: string, line: number, message: string, fix: string): Refusal =>
    new Refusal({ code, file, line, message: `Scenario ${id} ${message}`, fix });
  if (!fence || extra) {
    const fix = 'Give it exactly one fence that opens with ```yaml and holds `covers:` and `run:`.';
    throw refuse('scenario-invalid', heading.line, `has ${fence ? 'more than one' : 'no'} yaml fence.`, fix);
  }
  const fix = `Correct that line. The keys are ${Object.keys(scenarioSpec.shape).join(', ')}, in lower case.`;
  const spec = parseYaml(fence.text, scenarioSpec, { file, line: fence.line + 1, code: 'scenario-invalid', fix });
  const covers = spec.covers.flatMap((name) => (idsIn(name).length > 0 ? idsIn(name) : canonicalId(name)));
  const unknown = covers.filter((name) => !criteria.includes(name));
  if (unknown.length > 0) {
    const message = `covers ${listed(unknown)}, which the plan does not have.`;
    throw refuse('covers-unknown', fence.line + 1, message, `Name any of: ${listed(criteria, 30)}.`);
  }
  const outside = [...spec.entries, ...spec.surfaces, spec.each ?? ''].find(isOutside);
  if (outside) {
    const message = `names ${outside}, which leads outside the repository.`;
    throw refuse('outside-repository', fence.line + 1, message, 'Give paths from the repository root.');
  }
  const prose = body
    .filter(isProse)
    .map(({ text }) => text)
    .join('\n');
  return { id, ...spec, covers, prose, file, line: heading.line };
}

/** Reads every scenario, and refuses with all of their problems at once. */
export function toScenarios(drafts: Draft[], criteria: Criterion[]): Scenario[] {
  const problems: Problem[] = [];
  const scenarios = new Map<string, Scenario>();
  for (const draft of drafts) {
    try {
      const scenario = toScenario(draft, idsOf(criteria));
      const twin = scenarios.get(scenario.id);
      if (twin) {
        const message = `Scenario ${scenario.id} is already defined at ${twin.file}:${twin.line}.`;
        problems.push({
          code: 'scenario-duplicate',
          file: draft.file,
          line: scenario.line,
          message,
          fix: 'Rename one of them.',
        });
      } else scenarios.set(scenario.id, scenario);
    } catch (error) {
      problems.push(...problemsOf(error));
    }
  }
  if (problems.length > 0) throw new Refusal(...problems.slice(0, 20));
  return [...scenarios.values()];
}
