import type { Edit, Replacement } from './edits.ts';

/** Reads the format of the `apply_patch` tool, which Codex, Copilot and OpenCode give to OpenAI's models. */

export interface PatchedFile {
  kind: 'write' | 'remove';
  path: string;
  edit?: Edit;
}

const HEADER = /^\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/m;

export function isPatch(text: string): boolean {
  return text.trimStart().startsWith('*** Begin Patch');
}

/** The lines of a hunk as they were, or as they become. A blank line is context too. */
function sideOf(lines: string[], otherSide: '+' | '-'): string {
  return lines
    .filter((line) => !line.startsWith(otherSide))
    .map((line) => line.slice(1))
    .join('\n');
}

/** Text after a hunk's `@@` is a line to find first. */
function replacementsIn(hunk: string): Replacement[] {
  const [header = '', ...lines] = hunk.split('\n');
  const anchor = header.trim();
  const pairs = [
    { from: anchor, to: anchor },
    { from: sideOf(lines, '+'), to: sideOf(lines, '-') },
  ];
  return pairs.filter(({ from, to }) => from || to).map((pair) => ({ ...pair, where: 'next' }));
}

function fileOf(action: string, path: string, section: string): PatchedFile {
  const [body = ''] = section.replaceAll('\r\n', '\n').split(/\n\*\*\* End |\n$/);
  if (action === 'Update File')
    return { kind: 'write', path, edit: { replacements: body.split('\n@@').flatMap(replacementsIn) } };
  if (action === 'Add File')
    return { kind: 'write', path, edit: { content: `${sideOf(body.split('\n').slice(1), '-')}\n` } };
  return { kind: action === 'Delete File' ? 'remove' : 'write', path };
}

export function patchedFiles(patch: string): PatchedFile[] {
  const [, ...parts] = patch.split(HEADER);
  const files: PatchedFile[] = [];
  for (let at = 0; at < parts.length; at += 3) {
    const [action = '', path = '', section = '', nextAction] = parts.slice(at, at + 4);
    files.push(fileOf(nextAction === 'Move to' ? 'Delete File' : action, path.trim(), section));
  }
  return files;
}
