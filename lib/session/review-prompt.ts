import type { ScenarioRow, Session } from '../../schemas/session.ts';
import { type Commit, commitsBetween, isAncestor } from '../git/history.ts';
import { patchBetween } from '../git/patch.ts';
import type { Repo } from '../git/repo.ts';
import type { Account } from '../loop/paperwork/forms.ts';
import { topLevel } from '../loop/plan/criteria.ts';
import { readBytes } from '../store/files.ts';
import { roundFile, sessionFile, snapshotFile } from '../store/layout.ts';
import { type Files, rendererFor } from './render.ts';

/** A longer diff goes in a file beside the prompt, which a reviewer with no shell can still read. */
const INLINE_PATCH_CHARACTERS = 60_000;
const COMMITS_LISTED = 30;

export const AMENDMENT_FILE = 'plan-amendment.diff';

interface Span {
  name: 'all' | 'inherited' | 'since' | 'delta' | 'round' | 'finalize';
  from: string;
  to: string;
}

interface Range extends Span {
  commits: Commit[];
  earlier_commits: number;
  patch: string;
  file: string | null;
}

/** The ranges that the reviewer is shown, each apart from the others. */
async function spansOf(repo: Repo, session: Session, head: string): Promise<Span[]> {
  const { base, lineage, last_review: last } = session;
  if (session.phase === 'finalize' && last) return [{ name: 'finalize', from: last.head, to: head }];
  const hasRoundPart = last !== null && last.head !== head && (await isAncestor(repo, last.head, head));
  const round: Span[] = hasRoundPart ? [{ name: 'round', from: last.head, to: head }] : [];
  if (!lineage) return [{ name: 'all', from: base, to: head }, ...round];
  if (lineage.delta_from) return [{ name: 'delta', from: lineage.delta_from, to: head }, ...round];
  return [
    { name: 'inherited', from: base, to: lineage.boundary },
    { name: 'since', from: lineage.boundary, to: head },
    ...round,
  ];
}

async function readRange(repo: Repo, session: Session, span: Span): Promise<Range> {
  const [commits, patch] = await Promise.all([
    commitsBetween(repo, span.from, span.to),
    patchBetween(repo, span.from, span.to),
  ]);
  return {
    ...span,
    commits: commits.slice(-COMMITS_LISTED),
    earlier_commits: Math.max(commits.length - COMMITS_LISTED, 0),
    patch,
    file:
      patch.length > INLINE_PATCH_CHARACTERS
        ? sessionFile(session.id, `round-${session.round}-review-${span.name}.diff`)
        : null,
  };
}

export interface Evidence extends Account {
  head: string;
  scenarios: ScenarioRow[];
}

/** The prompt, and the files that hold it and its long diffs. */
export async function reviewPrompt(
  repo: Repo,
  session: Session,
  evidence: Evidence,
): Promise<{ prompt: string; files: Files }> {
  const spans = await spansOf(repo, session, evidence.head);
  const ranges = await Promise.all(spans.map((span) => readRange(repo, session, span)));
  const stored = (file: string): string => new TextDecoder().decode(readBytes(repo.root, file) ?? undefined);
  const prompt = rendererFor(repo, session)('review-prompt.md', {
    ...evidence,
    ranges,
    whole_tree: !session.lineage?.delta_from && ranges.every(({ patch }) => patch === ''),
    plan_text: stored(snapshotFile(session, session.plan.path)),
    amendment: stored(sessionFile(session.id, AMENDMENT_FILE)),
    required: topLevel(session.plan.criteria).map(({ id }) => id),
    settled: session.findings.filter(({ status }) => status === 'withdrawn').slice(-COMMITS_LISTED),
  });
  const diffs = ranges.flatMap(({ file, patch }) => (file ? [[file, patch]] : []));
  return { prompt, files: { ...Object.fromEntries(diffs), [roundFile(session, 'review-prompt')]: prompt } };
}
