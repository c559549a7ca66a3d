import { isMap, isSeq, LineCounter, parseDocument } from 'yaml';
import type { Block } from '../../../markdown/blocks.ts';
import type { Entry } from '../../../markdown/outline.ts';
import type { Candidate } from '../candidates.ts';

/** A `todos` list in the frontmatter, each with a `content`. As in Cursor's plan mode. */
export function readTodos(_: Entry, frontmatter?: Block): Candidate[] {
  if (!frontmatter) return [];
  const lineCounter = new LineCounter();
  const todos = parseDocument(frontmatter.text, { lineCounter, logLevel: 'silent' }).get('todos');
  return (isSeq(todos) ? todos.items.filter(isMap) : []).flatMap((todo) => {
    const text = todo.get('content');
    const line = frontmatter.line + lineCounter.linePos(todo.range?.[0] ?? 0).line;
    return typeof text === 'string' && text !== '' && todo.get('status') !== 'cancelled'
      ? { text, line, parts: [] }
      : [];
  });
}
