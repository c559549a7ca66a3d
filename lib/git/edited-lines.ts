import type { EditedLines } from '../loop/push/copies.ts';
import { CONTENT_ONLY, EVERY_CHANGE } from './content.ts';
import { git, type Repo } from './repo.ts';

const PATCH = ['-c', 'core.quotePath=false', 'diff-tree', '-p', '--unified=0', ...EVERY_CHANGE];

function parsePatch(patch: string): EditedLines {
  const files = patch.split(/^diff --git /m).slice(1);
  return new Map(
    files.map((file) => {
      const [names = '', ...lines] = file.split('\n');
      const hunks = lines.slice(
        Math.max(
          lines.findIndex((line) => line.startsWith('@@')),
          0,
        ),
      );
      // With no renames, the header holds the same path twice: `a/<path> b/<path>`.
      return [names.slice('a/'.length, (names.length - 1) / 2), hunks.filter((line) => /^[+-]/.test(line))];
    }),
  );
}

export async function linesBetween(repo: Repo, from: string, to: string): Promise<EditedLines> {
  return parsePatch(await git(repo, [...PATCH, from, to, ...CONTENT_ONLY]));
}

/** The commits must exist. A merge has no entry. */
export async function linesByCommit(repo: Repo, commits: string[]): Promise<Map<string, EditedLines>> {
  if (commits.length === 0) return new Map();
  const flags = ['--stdin', '--root', '--format=commit %H'];
  const output = await git(repo, [...PATCH, ...flags, ...CONTENT_ONLY], `${commits.join('\n')}\n`);
  const parts = output.split(/^commit /m).slice(1);
  return new Map(parts.map((part) => [part.slice(0, part.indexOf('\n')), parsePatch(part)]));
}
