import { parseSummary } from '../authored/paperwork/parse.ts';
import type { Section, Summary } from '../loop/paperwork/forms.ts';
import type { OtherSession, ProseRound } from '../store/other-tool.ts';
import type { SessionFolder } from '../store/session-folder.ts';
import { answerOf } from './answer.ts';
import { readReview } from './prose/review.ts';
import { isStateFile, readHumanizeState } from './state.ts';

const OTHER_FILE =
  /^(?:goal-tracker|finalize-\w+|methodology-analysis-\w+|session-lineage)\.md$|^(?:bg-pending\.marker|plan-amendment\.\w+)$/i;

const CONVENTIONS = `- Blockers stand under "Mainline Gaps", "Blocking Side Issues" or a findings heading, or on lines tagged [P0] to [P9]. A criteria table may be the only place that gives one.
- A tagged line blocks at any priority, and is often printed twice.
- "Queued Side Issues" block nothing. Nor do praise, repair steps, or earlier reviews that are quoted as history.
- A note that the goal tracker's immutable section was left alone is routine, and no sign of a locked plan.`;

const WORK_DONE = /what was implemented|work (?:completed|done)/i;

/** Admissions also stand in a free opening section, so only the scaffold's own heading marks the account of work done. */
function summaryOf(text: string, file: string): Summary {
  const [summary, lines] = [parseSummary(text, file), text.split('\n')];
  const isAsNamed = ({ name, line }: Section): boolean => name !== 'Work Done' || WORK_DONE.test(lines[line - 1] ?? '');
  return { ...summary, sections: summary.sections.filter(isAsNamed) };
}

function roundOf(folder: SessionFolder, round: number, file: string): ProseRound {
  const review = folder.read(file, (text) => ({ text, prose: readReview(text, file) }));
  if (!review) return { round, verdict: 'continue', texts: null, byPatterns: () => ({ kind: 'unread' }) };
  const { prose } = review;
  // In the code-review phase summary N answers review N, so the work under review is that of the round before.
  const summaryFile = folder.roundFiles('summary').get(prose.isCodeReview ? round - 1 : round);
  const summary = folder.read(summaryFile, (text, name) => ({ text, form: summaryOf(text, name) }));
  return {
    round,
    verdict: prose.verdict,
    texts: { review: review.text, summary: summary?.text ?? null },
    byPatterns(ledger) {
      if (prose.failure) return { kind: 'failed', cause: prose.failure };
      if (!prose.unread) return answerOf(prose, summary?.form ?? null, ledger);
      folder.notes.push(`${file} could not be read. ${prose.unread}`);
      return { kind: 'unread' };
    },
  };
}

function* roundsIn(folder: SessionFolder): Generator<ProseRound> {
  for (const [round, file] of folder.roundFiles('review-result')) yield roundOf(folder, round, file);
}

export function readSession(folder: SessionFolder): OtherSession {
  const state = readHumanizeState(folder.dir);
  if (!state) folder.notes.push('There is no state file, so how the session ended is not known.');
  else if (!state.isWhole) folder.notes.push(`${state.name} is corrupt or cut off.`);
  const reviewed = [...folder.roundFiles('review-result').keys()];
  folder.noteOddities(reviewed, (name) => isStateFile(name) || OTHER_FILE.test(name));
  const base = state?.values.get('base_commit') ?? '';
  return {
    ending: state?.ending ?? 'unknown',
    plan: state?.plan ?? null,
    base: /^[\da-f]{40,64}$/.test(base) ? base : null,
    conventions: CONVENTIONS,
    rounds: roundsIn(folder),
  };
}
