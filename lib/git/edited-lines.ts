import type { EditedLines } from '../loop/push/copies.ts';
import { CONTENT_ONLY, EVERY_CHANGE } from './content.ts';
import { git, type Repo } from './repo.ts';

const PATCH = ['-c', 'core.quotePath=false', 'diff-tree', '-p', '--unified=0', ...EVERY_CHANGE];

/** With no renames, a header has the same path twice, as `a/<path> b/<path>`. That of a merge has it once. */
function pathIn(header: string): string {
  const names = header.slice(header.indexOf(' ') + 1);
  return header.startsWith('cc ') ? names : names.slice('a/'.length, (names.length - 1) / 2);
}

/** A line has a sign for each parent, and is the commit's own edit if they all agree. */
function editsIn(lines: string[]): string[] {
  const start = lines.findIndex((line) => line.startsWith('@@'));
  if (start < 0) return [];
  const parents = (lines[start]?.indexOf(' ') ?? 0) - 1;
  const signs = ['+'.repeat(parents), '-'.repeat(parents)];
  return lines.slice(start).flatMap((line) => (signs.includes(line.slice(0, parents)) ? line.slice(parents - 1) : []));
}

function parsePatch(patch: string): EditedLines {
  const files = patch.split(/^diff --/m).slice(1);
  return new Map(
    files.map((file) => file.split('\n')).map(([header = '', ...lines]) => [pathIn(header), editsIn(lines)]),
  );
}

export async function linesBetween(repo: Repo, from: string, to: string): Promise<EditedLines> {
  return parsePatch(await git(repo, [...PATCH, from, to, ...CONTENT_ONLY]));
}

/** The commits must exist. */
export async function linesByCommit(repo: Repo, commits: string[]): Promise<Map<string, EditedLines>> {
  if (commits.length === 0) return new Map();
  const flags = ['--stdin', '--root', '--cc', '--format=commit %H'];
  const output = await git(repo, [...PATCH, ...flags, ...CONTENT_ONLY], `${commits.join('\n')}\n`);
  const parts = output.split(/^commit /m).slice(1);
  return new Map(parts.map((part) => [part.slice(0, part.indexOf('\n')), parsePatch(part)]));
}
