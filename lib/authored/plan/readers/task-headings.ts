import { type Entry, topmost } from '../../../markdown/outline.ts';
import { type Candidate, candidateOf, withAcceptance } from '../candidates.ts';
import { isInAside, isTitle, isUnit, type Unit } from '../headings.ts';

function unitsUnder(outer: Entry, unit: Unit, kind: Entry['kind']): Entry[] {
  const isOne = (entry: Entry): boolean => entry.kind === kind && isUnit(entry, unit) && !isTitle(entry);
  return topmost(outer, isOne).filter((entry) => !isInAside(entry));
}

function taskOf(heading: Entry): Candidate {
  const subtasks = unitsUnder(heading, 'task', 'heading');
  return subtasks.length > 0 ? candidateOf(heading, subtasks.map(taskOf)) : withAcceptance(heading);
}

/** A heading for each task, or failing that for each step. What stands under it is how. As in ralphex and superpowers. */
export function readTaskHeadings(document: Entry): Candidate[] {
  const series = [
    unitsUnder(document, 'task', 'heading'),
    unitsUnder(document, 'task', 'label').filter((_, __, { length }) => length > 1),
    unitsUnder(document, 'step', 'heading'),
  ];
  return series.find(({ length }) => length > 0)?.map(taskOf) ?? [];
}
