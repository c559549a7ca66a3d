import type { Change } from '../../../schemas/receipt.ts';
import { versionsIn } from './changes.ts';
import { type EditedLines, isCopy, likenessOf, lineSet } from './copies.ts';

/** A session's work, and the traces by which it is known in other commits. */
export interface SessionWork {
  /** What it inherited and made on its branch. */
  commits: string[];
  /** What it made and then left behind, or made on another branch. No receipt of its own covers these. */
  strays: string[];
  /** The files that it changed, and the versions of them that it or its branch made. */
  paths: Set<string>;
  versions: Set<string>;
  /** What each of its commits edits, where git still has the commit. */
  edits: Map<string, EditedLines>;
  /** Whether the ref is its branch, under this name or an earlier one. */
  onBranch: boolean;
  /** The commits that the ref's branch has been rewritten from. */
  line: Set<string>;
}

/** The part of a ref's own change that no receipt covers. */
export interface Exposed {
  commits: Set<string>;
  changes: Change[];
  /** What those commits did on the way, which later ones may have changed again. */
  steps: Change[];
  lines: EditedLines;
}

/** Whether a session's work is in a ref: in its own commits, amended or rebased, or copied. */
export function holdsWork(exposed: Exposed, work: SessionWork): boolean {
  const commits = [...work.commits, ...work.strays];
  if (commits.some((commit) => exposed.commits.has(commit))) return true;
  const shared = exposed.changes.filter(({ path }) => work.paths.has(path));
  if (commits.length === 0 || shared.length === 0) return false;
  if (commits.some((commit) => work.line.has(commit))) return true;
  const paths = new Set(shared.map(({ path }) => path));
  const versions = versionsIn([...shared, ...exposed.steps.filter(({ path }) => paths.has(path))]);
  if ([...versions].some((version) => work.versions.has(version))) return true;
  const lines = lineSet(new Map(shared.map(({ path }) => [path, exposed.lines.get(path) ?? []])));
  return commits.some((commit) => isCopy(likenessOf(work.edits.get(commit) ?? new Map(), lines), work.onBranch));
}
