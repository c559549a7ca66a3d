import { basename, resolve } from 'node:path';
import { parseSummary } from '../authored/paperwork/parse.ts';
import { describeExit } from '../loop/endings/describe.ts';
import { oneLine } from '../loop/text/printable.ts';
import { parseBlocks } from '../markdown/blocks.ts';
import { type Audit, type AuditedRound, auditedRound, impasseOf } from './audited.ts';
import type { Folder } from './folder.ts';
import { type HumanizeState, readHumanizeState } from './humanize-state.ts';
import { readReview } from './prose/review.ts';
import { replayProse } from './prose-round.ts';
import { blankSession } from './replay.ts';

export function planTitle(folder: Folder): string {
  const heading = folder.read('plan.md', parseBlocks)?.find(({ kind }) => kind === 'heading');
  return oneLine(heading?.text ?? '', 200);
}

function stateOf(folder: Folder): HumanizeState | null {
  const state = readHumanizeState(folder.dir);
  if (!state) folder.notes.push('There is no state file, so how the session ended is not known.');
  else if (!state.isWhole) folder.notes.push(`${state.name} is corrupt or cut off.`);
  return state;
}

export function auditHumanize(folder: Folder): Audit {
  const { dir, notes } = folder;
  const state = stateOf(folder);
  const [reviews, summaries] = [folder.roundFiles('review-result'), folder.roundFiles('summary')];
  folder.noteOddities([...reviews.keys()]);

  let session = blankSession(basename(resolve(dir)), { path: state?.plan ?? 'plan.md', title: planTitle(folder) });
  let hasStalled = false;
  const rounds: AuditedRound[] = [];
  for (const [number, name] of reviews) {
    const review = folder.read(name, readReview);
    if (!review || review.failure || review.unread) {
      if (review?.failure) notes.push(`No review took place in round ${number}. ${oneLine(review.failure, 200)}`);
      if (review?.unread) notes.push(`${name} could not be read. ${review.unread}`);
      const failed = Boolean(review?.failure);
      rounds.push(
        auditedRound(number, [], { verdict: review?.verdict ?? 'continue', reviewer_failed: failed, unread: !failed }),
      );
      continue;
    }
    // In the code-review phase summary N answers review N, so the work under review is that of the round before.
    const summary = folder.read(summaries.get(review.isCodeReview ? number - 1 : number), parseSummary);
    const replayed = replayProse(session, number, review, summary);
    session = replayed.session;
    rounds.push(replayed.round);
    if (session.exit?.reason === 'stalled' && !hasStalled) {
      notes.push(`rlcr-check would have halted at round ${number} as stalled. ${describeExit(session, session.exit)}`);
      hasStalled = true;
    }
  }
  const ending = state?.ending ?? 'unknown';
  return { session, replayed: true, audited: { dir, tool: 'humanize', ending, ...impasseOf(rounds), rounds, notes } };
}
