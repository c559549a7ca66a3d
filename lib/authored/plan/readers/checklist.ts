import { ancestors, type Entry, topmost } from '../../../markdown/outline.ts';
import { type Candidate, isBox, isMost, withBoxes } from '../candidates.ts';
import { isAcceptance, isInAside } from '../headings.ts';
import { withOwnIds } from '../own-ids.ts';
import { breakdownOf, stagesOf } from './steps.ts';

function numberOf({ text }: Entry): string {
  return /^\d+(?:\.\d+)*/.exec(text)?.[0] ?? '';
}

/** `2.1` belongs to `2`, indented or not. */
function nestedByNumber(boxes: Entry[]): Entry[] {
  const tasks: Entry[] = [];
  for (const box of boxes) {
    const last = tasks.at(-1);
    if (last && numberOf(box).startsWith(`${numberOf(last)}.`)) last.children.push(box);
    else tasks.push({ ...box, children: [...box.children] });
  }
  return tasks;
}

/** `3.1` under "3. Review" is one of the numbered tasks, whatever its group is called. */
function isTask(box: Entry): boolean {
  const isOfGroup = box.parent !== null && numberOf(box).startsWith(`${numberOf(box.parent)}.`);
  return !ancestors(box).some(isAcceptance) && (isOfGroup || !isInAside(box));
}

/** Where stages hold the work, a checklist ahead of their section is what must be in place before it. */
function fromStagesOn(document: Entry, boxes: Entry[]): Entry[] {
  const stages = stagesOf(document);
  const areStaged = isMost(boxes, (box) => ancestors(box).some((outer) => stages.includes(outer)));
  return boxes.filter(({ line }) => !areStaged || line >= (stages[0]?.parent?.line ?? 1));
}

/** A checkbox for each task. As in Kiro's and OpenSpec's task lists. */
export function readChecklist(document: Entry): Candidate[] {
  const boxes = topmost(document, isBox).filter(isTask);
  // Where the work is laid out without boxes, they are some other checklist.
  const breakdown = breakdownOf(document);
  const isBeside = isMost(breakdown, (part) => !isBox(part) && topmost(part, isBox).length === 0);
  const copies = new Set<string>();
  const isFirst = ({ text, parent }: Entry): boolean => copies.size < copies.add(`${parent?.line} ${text}`).size;
  return isBeside ? [] : withOwnIds(nestedByNumber(fromStagesOn(document, boxes).filter(isFirst)), withBoxes);
}
