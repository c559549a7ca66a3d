import { type Entry, isTitled, topmost } from '../../../markdown/outline.ts';
import { type Claim, withAcceptance } from '../claims.ts';
import { isInAside, isNumbered, isTitle, isUnit, isWork } from '../headings.ts';
import { withOwnIds } from '../own-ids.ts';

function stepsIn(section: Entry): Entry[] {
  const numbered = topmost(section, (entry) => isTitled(entry) && (isNumbered(entry) || isUnit(entry, 'step')));
  if (numbered.length > 1) return numbered;
  const own = section.children.flatMap((entry) =>
    entry.kind === 'label' && entry === section.children[0] ? entry.children : entry,
  );
  const items = own.filter(({ kind }) => kind === 'item');
  const counted = items.filter(({ series }) => series?.numbered);
  if (counted.length > 0) return counted;
  return /task|step|to.?do/i.test(section.text) ? items : [];
}

/** How the plan divides the work: into stages, or into the steps of a section such as "Implementation". */
export function breakdownOf(document: Entry): Entry[] {
  const isStage = (entry: Entry): boolean => isUnit(entry, 'stage') && !isTitle(entry);
  const stages = topmost(document, isStage).filter((stage) => !isInAside(stage));
  if (stages.length > 1) return stages;
  const sections = topmost(document, (entry) => entry.kind === 'heading' && isWork(entry));
  const lists = sections.filter((section) => !isInAside(section)).map(stepsIn);
  // A plan often gives its steps twice, in outline and in full.
  return lists.find((steps) => steps.some(isTitled)) ?? lists.findLast(({ length }) => length > 0) ?? [];
}

/** Numbered steps or stages with no checkboxes. As in an agent's plan mode. */
export function readSteps(document: Entry): Claim[] {
  return withOwnIds(breakdownOf(document), withAcceptance);
}
