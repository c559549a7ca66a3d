import { restartLocusIn } from '../../loop/findings/admission.ts';
import type { Summary } from '../../loop/paperwork/forms.ts';
import { anyOf, phrasing, plain } from '../../loop/text/phrases.ts';
import { sentencesOf } from '../prose/sentences.ts';
import { admissionsIn } from './admissions.ts';
import { obstaclesIn, topicsIn } from './obstacles.ts';
import type { Obstacle } from './vocabulary.ts';

/** Each is held against each finding, so there is a limit to how many are heard. */
export const MAX_PASSAGES = 50;

/** The implementer's word that something is out of reach. */
export interface Plea {
  text: string;
  obstacles: Obstacle[];
}

const SPEAKS_OF_WORK = phrasing(
  anyOf(
    'I, we, AC-?\\d+, task ?\\d+, blocked, blockers?, remain(?:s|ing), still, loop, session, criterion, finding, this (?:host|machine|environment)',
  ),
  '我|阻塞|只剩|循环|当前环境',
);

function pleasInParagraph(paragraph: string, isWorkDone: boolean): Plea[] {
  const admissions = admissionsIn(paragraph);
  const sentences = sentencesOf(plain(paragraph)).filter((sentence) => !/\bnext round\b|下一?轮/i.test(sentence));
  const text = sentences.join(' ');
  // "A claim awaits approval" may describe what was built.
  const isPlea = admissions.length > 0 || (!isWorkDone && SPEAKS_OF_WORK.test(text));
  const obstacles = obstaclesIn(sentences).filter((kind) => isPlea || kind === 'equipment');
  if (obstacles.length > 0) return [{ text, obstacles }];
  return admissions.length > 0 ? [{ text, obstacles: topicsIn(text).filter((kind) => kind !== 'scope') }] : [];
}

/** Only a plea that names its obstacle counts: implementers blame their tooling for plain bugs. */
export function pleasIn({ paragraphs, sections, blocked }: Summary): Plea[] {
  const done = new Set(sections.find(({ name }) => name === 'Work Done')?.text.split('\n'));
  const inProse = paragraphs.flatMap((text) => pleasInParagraph(text, done.has(text.split('\n')[0] ?? '')));
  const isLock = blocked && restartLocusIn(`${blocked.invariant} ${blocked.resolution}`, []) === 'requires-plan-amend';
  const declared: Plea[] = blocked
    ? [{ text: blocked.findings, obstacles: isLock ? ['plan'] : ['consent', 'equipment'] }]
    : [];
  return [...declared, ...inProse].filter(({ obstacles }) => obstacles.length > 0).slice(0, MAX_PASSAGES);
}
