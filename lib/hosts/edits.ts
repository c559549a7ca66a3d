import { type Fields, list, text } from '../agents/json.ts';

/** What an edit tool or a patch does to the text of one file. */
export type Edit = { content: string } | { replacements: Replacement[] };

export interface Replacement {
  from: string;
  to: string;
  /** `next`: the first match after the replacement before it, as in a patch. */
  where: 'first' | 'all' | 'next';
}

function replacementOf(input: Fields): Replacement {
  const isEverywhere = input.replace_all ?? input.replaceAll ?? input.allow_multiple;
  return {
    from: text(input.old_string ?? input.old_str ?? input.oldString),
    to: text(input.new_string ?? input.new_str ?? input.newString),
    where: isEverywhere === true ? 'all' : 'first',
  };
}

/** Reads the input of any host's write, edit or multi-edit tool. */
export function editOf(input: Fields): Edit {
  const content = input.content ?? input.file_text;
  if (typeof content === 'string') return { content };
  return { replacements: (Array.isArray(input.edits) ? list(input.edits) : [input]).map(replacementOf) };
}

function withLf(lines: string): string {
  return lines.replaceAll('\r\n', '\n');
}

/** The file after the edit, with LF line ends. Null if that cannot be told, since some text does not match exactly. */
export function applyEdit(before: string, edit: Edit): string | null {
  if ('content' in edit) return withLf(edit.content);
  let [after, position] = [withLf(before), 0];
  for (const { where, ...pair } of edit.replacements) {
    const [from, to] = [withLf(pair.from), withLf(pair.to)];
    const at = after.indexOf(from, where === 'next' ? position : 0);
    if (from === '' || at < 0) return null;
    after = where === 'all' ? after.split(from).join(to) : after.slice(0, at) + to + after.slice(at + from.length);
    position = at + to.length;
  }
  return after;
}
