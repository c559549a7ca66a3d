import type { Criterion } from '../../../schemas/plan.ts';
import { type Scenario, scenarioSpec } from '../../../schemas/scenario.ts';
import { idsOf, unique } from '../../loop/lists.ts';
import { criteriaListed, WHOLE_PLAN } from '../../loop/plan/criteria.ts';
import { type Problem, problemsOf, Refusal } from '../../loop/problem.ts';
import { listed } from '../../loop/text/wording.ts';
import { type Block, BOLD_HEADING, isProse, isYamlFence } from '../../markdown/blocks.ts';
import { lineOfKey, parseYaml } from '../data.ts';

export interface Draft {
  file: string;
  heading: Block;
  body: Block[];
}

/** Splits at the headings of the level that holds the first fence. With no fence at all, it is ordinary prose. */
export function draftsIn(blocks: Block[], file: string): Draft[] {
  const isHeading = (block: Block): boolean => block.kind === 'heading' && block.depth < BOLD_HEADING;
  const firstFence = blocks.findIndex(
    (block) => isYamlFence(block) || (block.kind === 'code' && /^\s*(?:covers|run|suite):/m.test(block.text)),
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

/** Spells what a scenario covers as the plan does, and keeps its paths inside the repository. */
export function fitted(scenario: Scenario, criteria: Criterion[], line = scenario.line): Scenario {
  const refuse = (code: Problem['code'], message: string, fix: string): Refusal =>
    new Refusal({ code, file: scenario.file, line, message: `Scenario ${scenario.id} ${message}`, fix });
  const covers = scenario.covers.flatMap((name) => {
    const ids = criteriaListed(name, criteria);
    if (ids) return ids;
    const fix = `Name any of: ${listed(unique([...idsOf(criteria), WHOLE_PLAN]), 30)}.`;
    throw refuse('covers-unknown', `covers ${name}, which the plan does not have.`, fix);
  });
  const outside = [...scenario.entries, ...scenario.surfaces, scenario.each ?? ''].find(isOutside);
  if (outside) {
    const message = `names ${outside}, which leads outside the repository.`;
    throw refuse('outside-repository', message, 'Give paths from the repository root.');
  }
  return { ...scenario, covers };
}

function toScenario({ file, heading, body }: Draft, criteria: Criterion[]): Scenario {
  const id = heading.text.trim();
  const [fence, extra] = body.filter(isYamlFence);
  if (!fence || extra) {
    throw new Refusal({
      code: 'scenario-invalid',
      file,
      line: heading.line,
      message: `Scenario ${id} has ${fence ? 'more than one' : 'no'} yaml fence.`,
      fix: 'Give it exactly one fence that opens with ```yaml and holds `covers:` and `run:`.',
    });
  }
  const fix = `Correct that line. The keys are ${Object.keys(scenarioSpec.shape).join(', ')}, in lower case.`;
  const spec = parseYaml(fence.text, scenarioSpec, { file, line: fence.line + 1, code: 'scenario-invalid', fix });
  const prose = body
    .filter(isProse)
    .map(({ text }) => text)
    .join('\n');
  const line = fence.line + lineOfKey(fence.text, ['covers']);
  return fitted({ id, ...spec, prose, file, line: heading.line }, criteria, line);
}

/** Reads every scenario, and refuses with all of their problems at once. */
export function toScenarios(drafts: Draft[], criteria: Criterion[]): Scenario[] {
  const problems: Problem[] = [];
  const scenarios = new Map<string, Scenario>();
  for (const draft of drafts) {
    try {
      const scenario = toScenario(draft, criteria);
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
