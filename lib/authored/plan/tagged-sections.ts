import { asTyped } from '../../loop/text/printable.ts';
import { statesCriteria } from './headings.ts';

const OPENING_TAG = /^<([a-z][a-z_-]*)>$/;

/**
 * Some plans mark their sections with tags, as in `<success_criteria>`, which markdown runs into the text around them.
 * Those that hold the plan's criteria become headings, on the same lines. Such a tag inside another is a task's own.
 */
export function withTagsAsHeadings(text: string): string {
  const lines = asTyped(text).split('\n');
  const present = new Set(lines.map((line) => line.trimEnd()));
  let open: { closing: string; isHeading: boolean } | undefined;
  const rewrite = (line: string): string => {
    if (open) {
      const { closing, isHeading } = open;
      if (line.trimEnd() === closing) open = undefined;
      return !open && isHeading ? '## …' : line;
    }
    const name = OPENING_TAG.exec(line.trimEnd())?.[1];
    if (!name || !present.has(`</${name}>`)) return line;
    const words = name.replace(/[_-]/g, ' ');
    open = { closing: `</${name}>`, isHeading: statesCriteria(words) };
    return open.isHeading ? `## ${words}` : line;
  };
  return lines.map(rewrite).join('\n');
}
