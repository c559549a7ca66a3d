import type { Criterion, Gate, Plan } from '../../../schemas/plan.ts';
import { idsOf } from '../../loop/lists.ts';
import { canonicalId, idsIn, leadingId, WHOLE_PLAN } from '../../loop/plan/criteria.ts';
import { Refusal } from '../../loop/problem.ts';
import { oneLine } from '../../loop/text/printable.ts';
import { listed } from '../../loop/text/wording.ts';
import { type Block, BOLD_HEADING, isProse, linesOf, parseBlocks } from '../../markdown/blocks.ts';
import { partsOf, saysNothing } from '../../markdown/sections.ts';
import { sidecarOf } from '../locations.ts';
import { draftsIn, toScenarios } from './scenarios.ts';

const SECTIONS = {
  Scenarios: ['scenario', 'qa scenarios', 'test scenarios'],
  'External Gates': ['external gate'],
};
const CRITERIA_HEADING = /criteri|requirement|验收|需求/i;

/** Humanize appends the draft that a plan was made from, whose criteria are out of date. */
function withoutDraft(blocks: Block[]): Block[] {
  const start = blocks.findIndex((block) => isProse(block) && block.text.includes('Original Design Draft Start'));
  if (start < 0) return blocks;
  const end = blocks.findIndex(({ text }) => text.includes('Original Design Draft End'));
  return [...blocks.slice(0, start), ...(end < start ? [] : blocks.slice(end + 1))];
}

/** An id is defined where it is listed as a criterion, or else where it first opens a line. */
export function criteriaIn(blocks: Block[]): Criterion[] {
  const found = new Map<string, Criterion & { listed: boolean }>();
  let listDepth: number | undefined;
  for (const block of withoutDraft(blocks).filter(isProse)) {
    if (block.kind === 'heading') {
      if (listDepth !== undefined && block.depth <= listDepth) listDepth = undefined;
      if (CRITERIA_HEADING.test(block.text)) listDepth ??= block.depth;
    }
    const listed = listDepth !== undefined;
    for (const text of block.text.split(/\n(?=\W*(?:AC-?|R)\d[\d.]*\s*[:：])/i)) {
      const lead = leadingId(text);
      if (!lead || lead.id.startsWith('F-')) continue;
      // "R2 holds the images" is a sentence, and "R2: …" is a criterion.
      const labelled = /^[^\p{L}]*\p{L}+\W?[\d.]*\d\s*(?:[:：.)|(—–-]|$)/u.test(text);
      const isItem = block.kind !== 'paragraph' && (listed || block.kind === 'heading' || lead.id.startsWith('AC'));
      const known = found.get(lead.id);
      if ((labelled || isItem) && (!known || (listed && !known.listed))) {
        found.set(lead.id, { id: lead.id, text: oneLine(lead.rest, 500), line: block.line, parent: null, listed });
      }
    }
  }
  return [...found.values()].map(({ listed: _, ...criterion }) => criterion);
}

function gatesIn(blocks: Block[], criteria: string[], file: string): Gate[] {
  return linesOf(blocks).flatMap(({ text, line, kind, depth }) => {
    const [label = '', ...rest] = text.split(/[:：|]/);
    const ids = leadingId(text) ? idsIn(label) : [canonicalId(label)].filter((id) => id === WHOLE_PLAN);
    const isUnnamed = ids.length === 0 && kind === 'item' && depth === 1 && !saysNothing(text);
    if (isUnnamed || ids.some((id) => !criteria.includes(id))) {
      const fix = `Write "- <id>: <what it waits for>", with one of: ${listed(criteria, 30)}.`;
      throw new Refusal({
        code: 'gate-unknown',
        file,
        line,
        message: 'This gate names no criterion of the plan.',
        fix,
      });
    }
    return ids.map((criterion) => ({ criterion, reason: oneLine(rest.join(':') || text) }));
  });
}

export function parsePlan(text: string, path: string, sidecar: string | null = null): Omit<Plan, 'sha256'> {
  const blocks = parseBlocks(text, path);
  if (!blocks.some(isProse)) {
    throw new Refusal({
      code: 'plan-empty',
      file: path,
      line: 1,
      message: 'The plan is empty.',
      fix: 'Write down what is to be built.',
    });
  }
  const parts = partsOf(withoutDraft(blocks), SECTIONS);
  const section = (name: keyof typeof SECTIONS): Block[] =>
    parts.filter((part) => part.name === name).flatMap(({ body }) => body);
  const title = oneLine(
    blocks.find(({ kind, depth }) => kind === 'heading' && depth < BOLD_HEADING)?.text ?? path,
    200,
  );
  const drafts = draftsIn(section('Scenarios'), path);
  const elsewhere = new Set([
    ...section('External Gates'),
    ...drafts.flatMap(({ heading, body }) => [heading, ...body]),
  ]);
  const named = criteriaIn(blocks.filter((block) => !elsewhere.has(block)));
  const criteria = named.length > 0 ? named : [{ id: WHOLE_PLAN, text: title, line: 1, parent: null }];
  const beside = sidecar === null ? [] : draftsIn(parseBlocks(sidecar, sidecarOf(path)), sidecarOf(path));
  return {
    path,
    title,
    format: named.length > 0 ? 'ids' : 'whole',
    criteria,
    gates: gatesIn(section('External Gates'), idsOf(criteria), path),
    scenarios: toScenarios([...drafts, ...beside], criteria),
  };
}

/** A goal is free text, often from commit messages, so nothing in it is taken for a criterion or a command to run. */
export function parseGoal(text: string, path: string): Omit<Plan, 'sha256'> {
  const title = oneLine(
    text
      .trim()
      .split('\n')[0]
      ?.replace(/^[#\s]+/, '') ?? '',
    200,
  );
  const criteria = [{ id: WHOLE_PLAN, text: title, line: 1, parent: null }];
  return { path, title, format: 'goal', criteria, gates: [], scenarios: [] };
}
