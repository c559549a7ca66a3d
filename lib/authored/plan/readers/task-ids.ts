import { ancestors, descendants, type Entry } from '../../../markdown/outline.ts';
import { type Candidate, isBox } from '../candidates.ts';
import { isInAside, isTitle, isUnit } from '../headings.ts';
import { candidateOfTagged, taggedAmong } from '../own-ids.ts';

const TASK_FAMILY = /^(?:T|TASK)(?:\d*-|$)/;
const TAGS = /^(?:\[[^[\]\s]{1,12}\]\s*)+(?=\S)/;

/** Tasks with ids, after a checkbox or in a heading: `- [ ] T004 [P] Add the table`. As in spec-kit. */
export function readTaskIds(document: Entry): Candidate[] {
  const isTask = (entry: Entry): boolean => isBox(entry) || (entry.kind === 'heading' && !isTitle(entry));
  const tags = taggedAmong(descendants(document).filter(isTask)).filter(({ family }) => TASK_FAMILY.test(family));
  // An id that comes back in the closing notes is only a reference.
  const listed = new Set(tags.filter(({ entry }) => !isInAside(entry)).map(({ id }) => id));
  const tasks = tags.filter(({ entry, id }) => !isInAside(entry) || !listed.has(id));
  const areSteps = tasks.every(({ entry }) =>
    ancestors(entry).some((outer) => isUnit(outer, 'task') && !isTitle(outer)),
  );
  return listed.size < 2 || areSteps
    ? []
    : tasks.map((tag) => candidateOfTagged({ ...tag, rest: tag.rest.replace(TAGS, '') }));
}
