import type { Reader } from './candidates.ts';
import { readAcceptanceList, readStageLists } from './readers/acceptance-list.ts';
import { readChecklist } from './readers/checklist.ts';
import { readIds, readScatteredIds } from './readers/ids.ts';
import { readRequirementHeadings } from './readers/requirement-headings.ts';
import { readRequirementList } from './readers/requirement-list.ts';
import { readSteps } from './readers/steps.ts';
import { readStories } from './readers/stories.ts';
import { readTaskHeadings } from './readers/task-headings.ts';
import { readTaskIds } from './readers/task-ids.ts';
import { readTodos } from './readers/todos.ts';

/** The first that finds anything is the plan's format: stated requirements and acceptance criteria, and else tasks. */
export const FORMATS: [format: string, read: Reader][] = [
  ['ids', readIds],
  ['requirement-headings', readRequirementHeadings],
  ['acceptance-list', readAcceptanceList],
  ['stories', readStories],
  ['requirement-list', readRequirementList],
  ['todos', readTodos],
  ['task-ids', readTaskIds],
  ['task-headings', readTaskHeadings],
  ['acceptance-list', readStageLists],
  ['checklist', readChecklist],
  ['steps', readSteps],
  ['ids', readScatteredIds],
];
