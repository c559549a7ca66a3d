import type { Session } from '../../schemas/session.ts';
import { changedPaths } from '../git/content.ts';
import type { Repo } from '../git/repo.ts';
import { pathsIn } from '../loop/findings/similarity.ts';
import { unlessRefused } from '../loop/problem.ts';
import type { Submission } from '../loop/rounds/round.ts';
import { LESSONS_FILE } from '../store/layout.ts';
import { formatLessons, readLessons } from '../store/lessons.ts';
import type { Files } from './render.ts';

const PATHS_PER_LESSON = 10;

/** The lessons file with this round's lesson in it, once, however often the round is tried. */
async function lessonFile(repo: Repo, session: Session, { summary, head }: Submission): Promise<Files> {
  const text = summary?.lesson;
  if (!text) return {};
  const named = pathsIn(text);
  const paths = named.length > 0 ? named : await changedPaths(repo, session.head, head);
  const lesson = { session: session.id, round: session.round, text, paths: paths.slice(0, PATHS_PER_LESSON) };
  // The next prompt reports a broken lessons file. It is not overwritten, and the lesson stays in the summary.
  const known = unlessRefused(() => readLessons(repo.root));
  return known ? { [LESSONS_FILE]: formatLessons([...known.filter((other) => other.text !== text), lesson]) } : {};
}

/** A round's decision, with the lesson of that round among its files. */
export async function withLesson(
  repo: Repo,
  before: Session,
  submission: Submission,
  { session, files }: { session: Session; files?: Files },
): Promise<{ session: Session; files: Files }> {
  return { session, files: { ...files, ...(await lessonFile(repo, before, submission)) } };
}
