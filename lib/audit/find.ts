import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../loop/problem.ts';
import { ifPresent, listDir, readBytes } from '../store/files.ts';
import { SESSIONS_DIR } from '../store/layout.ts';
import type { OtherTool } from '../store/other-tool.ts';
import { isRoundFile, SessionFolder } from '../store/session-folder.ts';
import { OTHER_TOOLS } from './other-tools.ts';

const HOMES = [...OTHER_TOOLS.flatMap(({ homes }) => homes), SESSIONS_DIR];

/** All that this tool writes opens with its schema version. */
function isOurs(folder: SessionFolder): boolean {
  const [firstReview] = folder.roundFiles('review-result').values();
  return ['state.md', 'exit-reason.md', firstReview].some(
    (name) => name && /^\W{0,2}---\r?\nschema: \d/.test(readBytes(folder.dir, name)?.toString('utf8', 0, 40) ?? ''),
  );
}

/** The tool whose session this is, unless it is ours. */
export function otherToolOf(folder: SessionFolder): OtherTool | undefined {
  return isOurs(folder) ? undefined : OTHER_TOOLS.find((tool) => tool.recognises(folder));
}

export function isSession(dir: string): boolean {
  const folder = new SessionFolder(dir);
  const looksLikeOurs = folder.names.some((name) => isRoundFile(name) || name === 'state.md');
  return looksLikeOurs || OTHER_TOOLS.some((tool) => tool.recognises(folder));
}

/** Deep enough for a folder of repositories' archives, and no more. */
const SEARCH_DEPTH = 4;

function sessionsUnder(dir: string, depth: number): string[] {
  const usual = HOMES.flatMap((home) =>
    listDir(dir, home)
      .filter((name) => !name.startsWith('.'))
      .map((name) => join(dir, home, name)),
  );
  if (usual.length > 0) return usual.filter(isSession);
  if (isSession(dir)) return [dir];
  if (depth === 0) return [];
  return (ifPresent(() => readdirSync(dir, { withFileTypes: true })) ?? [])
    .filter((entry) => !entry.isFile() && !entry.name.startsWith('.') && entry.name !== 'node_modules')
    .map(({ name }) => name)
    .sort()
    .flatMap((name) => sessionsUnder(join(dir, name), depth - 1));
}

/** The sessions at or under a path: one session, a folder of them, or a repository. */
export function findSessions(path: string): string[] {
  const found = sessionsUnder(path, SEARCH_DEPTH);
  if (found.length > 0) return found;
  const isFolder = ifPresent(() => readdirSync(path)) !== null;
  throw new Refusal({
    code: 'no-session',
    file: path,
    message: isFolder ? 'There is no session in this folder or below it.' : 'There is no such folder.',
    fix: `Name a folder with round-N-review-result.md files in it, or a folder of those such as ${HOMES[0]}.`,
  });
}
