import { type Lesson, lessonsFile } from '../../schemas/lessons.ts';
import { asTyped, oneLine } from '../loop/text/printable.ts';
import { readText } from './files.ts';
import { parseStored, withFrontmatter } from './frontmatter.ts';
import { LESSONS_FILE } from './layout.ts';

export function parseLessons(text: string): Lesson[] {
  const fix = `Correct that line, or set the lessons aside: mv ${LESSONS_FILE} ${LESSONS_FILE}.old`;
  // People edit this one, so it is read as they save it.
  const typed = asTyped(text).replace(/^---[ \t]+$/gm, '---');
  return parseStored(typed, lessonsFile, { file: LESSONS_FILE, code: 'lessons-invalid', fix }).data.lessons;
}

export function readLessons(root: string): Lesson[] {
  const text = readText(root, LESSONS_FILE);
  return text?.trim() ? parseLessons(text) : [];
}

export function formatLessons(lessons: Lesson[]): string {
  const list = lessons.map(({ text }) => `- ${oneLine(text)}`).join('\n');
  return withFrontmatter(
    { schema: 1, lessons },
    `# Lessons\n\nTo change a lesson, edit it in the frontmatter.\n\n${list}`,
  );
}
