import type { Session } from '../../schemas/session.ts';
import { changedPaths } from '../git/content.ts';
import type { Repo } from '../git/repo.ts';
import { pathsIn } from '../loop/findings/similarity.ts';
import { problemsOf } from '../loop/problem.ts';
import type { Submission } from '../loop/rounds/round.ts';
import { withFrontmatter } from '../store/frontmatter.ts';
import { LESSONS_FILE, roundFile } from '../store/layout.ts';
import { formatLessons, readLessons } from '../store/lessons.ts';
import { type Files, rendererFor } from './render.ts';
import type { Answer } from './review/obtain.ts';

const PATHS_PER_LESSON = 10;

/** `session` is as the review left it. */
export function reviewResultFile(repo: Repo, session: Session, { review, fellBack = '' }: Answer): Files {
  const record = session.rounds.at(-1);
  if (!record) return {};
  const { round, head, outcome, usage, reviewers, opened } = record;
  const raised = session.findings.filter(({ id }) => opened.includes(id));
  const body = rendererFor(repo, session)('review-result.md', { record, review, raised, fell_back: fellBack });
  return {
    [roundFile({ id: session.id, round }, 'review-result')]: withFrontmatter(
      { schema: 1, round, head, outcome, usage, reviewers, ...review },
      body,
    ),
  };
}

/** The lessons file with this round's lesson in it, once, however often the round is tried. */
async function lessonFile(repo: Repo, session: Session, { summary, head }: Submission): Promise<Files> {
  const text = summary?.lesson;
  if (!text) return {};
  const named = pathsIn(text);
  const paths = named.length > 0 ? named : await changedPaths(repo, session.head, head);
  const lesson = { session: session.id, round: session.round, text, paths: paths.slice(0, PATHS_PER_LESSON) };
  try {
    return {
      [LESSONS_FILE]: formatLessons([...readLessons(repo.root).filter((known) => known.text !== text), lesson]),
    };
  } catch (error) {
    // The next prompt reports a broken lessons file. It is not overwritten, and the lesson stays in the summary.
    problemsOf(error);
    return {};
  }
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
