import { ancestors, type Entry } from '../../../markdown/outline.ts';
import { acceptanceSections } from '../acceptance-sections.ts';
import { type Candidate, isMost, itemsOf, withBoxes } from '../candidates.ts';
import { isTitle, isUnit } from '../headings.ts';
import { withOwnIds } from '../own-ids.ts';

function candidatesIn(sections: Entry[]): Candidate[] {
  return withOwnIds(sections.toSorted((one, other) => one.line - other.line).flatMap(itemsOf), withBoxes);
}

/** A list under "Acceptance Criteria" or the like, and those of its stages. As in BMAD stories and plain plans. */
export function readAcceptanceList(document: Entry): Candidate[] {
  const { whole, local } = acceptanceSections(document);
  const isOfTask = (section: Entry): boolean =>
    ancestors(section).some((outer) => isUnit(outer, 'task', 'step') && !isTitle(outer));
  return whole.length === 0 ? [] : candidatesIn([...whole, ...local.filter((section) => !isOfTask(section))]);
}

/** The same with no list for the whole plan. One stage's list cannot stand for the stages that have none. */
export function readStageLists(document: Entry): Candidate[] {
  const { local } = acceptanceSections(document);
  const holders = new Set(local.flatMap(ancestors));
  const stages = [...holders].flatMap(({ children }) => children.filter((entry) => isUnit(entry, 'stage')));
  return stages.length === 0 || isMost(stages, (stage) => holders.has(stage)) ? candidatesIn(local) : [];
}
