import { type Entry, topmost } from '../../../markdown/outline.ts';
import { type Candidate, withAcceptance } from '../candidates.ts';
import { isInAside, isTitle, isUnit } from '../headings.ts';

/** A heading for each requirement, numbered or not. As in Kiro and OpenSpec. */
export function readRequirementHeadings(document: Entry): Candidate[] {
  return topmost(document, (entry) => entry.kind === 'heading' && isUnit(entry, 'requirement') && !isTitle(entry))
    .filter((heading) => !isInAside(heading))
    .map(withAcceptance);
}
