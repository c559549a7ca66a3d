import type { Session } from '../../schemas/session.ts';
import type { Repo } from '../git/repo.ts';
import { declarationOf } from '../loop/paperwork/checks.ts';
import { problemsOf } from '../loop/problem.ts';
import { selectLessons, wantsLessons } from '../loop/rounds/lessons.ts';
import { loomingStall } from '../loop/rounds/stall.ts';
import { finalizeFile, promptFile, roundFile } from '../store/layout.ts';
import { readLessons } from '../store/lessons.ts';
import type { Render } from '../store/templates.ts';
import { longFindingFiles } from './long-findings.ts';
import type { Files } from './render.ts';

/** Lessons are advice, so a broken file is reported in the prompt and costs no review. */
function lessonsFor({ root }: Repo, session: Session): object {
  try {
    return { lessons: wantsLessons(session) ? selectLessons(readLessons(root), session) : [] };
  } catch (error) {
    return { lessons: [], lessons_problem: problemsOf(error)[0] };
  }
}

/** What the implementer is given when a round or the finalize phase opens. */
export function openingFiles(repo: Repo, session: Session, render: Render): { scaffolds: Files; prompt: Files } {
  if (session.phase === 'finalize') {
    return {
      scaffolds: { [finalizeFile(session.id, 'summary')]: render('finalize-summary.md', {}) },
      prompt: { [promptFile(session)]: render('finalize-prompt.md', {}) },
    };
  }
  const declaration = Object.entries(declarationOf(session) ?? {});
  return {
    scaffolds: {
      ...longFindingFiles(session),
      [roundFile(session, 'contract')]: render('round-contract.md', { declaration }),
      [roundFile(session, 'summary')]: render('round-summary.md', {}),
    },
    prompt: {
      [promptFile(session)]: render('round-prompt.md', {
        looming: loomingStall(session),
        ...lessonsFor(repo, session),
      }),
    },
  };
}
