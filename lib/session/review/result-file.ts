import type { Session } from '../../../schemas/session.ts';
import type { Repo } from '../../git/repo.ts';
import { withFrontmatter } from '../../store/frontmatter.ts';
import { roundFile } from '../../store/layout.ts';
import { type Files, rendererFor } from '../render.ts';
import type { Answer } from './obtain.ts';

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
