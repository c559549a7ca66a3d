import { ancestors, type Entry, topmost } from '../../../markdown/outline.ts';
import { type Candidate, isMost, itemsOf, withBoxes } from '../candidates.ts';
import { isInAside, isMainRequirements, isRequirements, isTitle, isUnit } from '../headings.ts';
import { withOwnIds } from '../own-ids.ts';

/** "Node 22" or "Docker" is something to install, not something to build. */
const PREREQUISITE = /^(?:[\x21-\x7e]+ ?){1,2}$|^[\w. ]{2,20} (?:[>≥]=? ?|v)?\d[\d.x]*(?:\+| or \w+)/;

/** A list under "Requirements", with no ids. */
export function readRequirementList(document: Entry): Candidate[] {
  const isOfPart = (section: Entry): boolean =>
    ancestors(section).some((outer) => isUnit(outer, 'task', 'step', 'stage') && !isTitle(outer));
  const sections = topmost(
    document,
    (entry) => isRequirements(entry) && (entry.kind === 'heading' || ancestors(entry).length < 3),
  ).filter((section) => !isInAside(section) && !isOfPart(section));
  const candidates = sections.some(isMainRequirements) ? withOwnIds(sections.flatMap(itemsOf), withBoxes) : [];
  return isMost(candidates, ({ text }) => text.length < 40 && PREREQUISITE.test(text)) ? [] : candidates;
}
