import type { ScenarioRow, Session } from '../../schemas/session.ts';
import { patchBetween } from '../git/content.ts';
import { type Commit, commitsBetween, isAncestor } from '../git/history.ts';
import type { Repo } from '../git/repo.ts';
import { topLevel } from '../loop/criteria.ts';
import { readBytes } from '../store/files.ts';
import { roundFile, sessionFile, snapshotFile } from '../store/layout.ts';
import type { Account } from './inspect.ts';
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
function spansOf({ phase, base, lineage, last_review: last }: Session, head: string): Span[] {
  if (phase === 'finalize' && last) return [{ name: 'finalize', from: last.head, to: head }];
  if (!lineage) return [{ name: 'all', from: base, to: head }];
  if (lineage.delta_from) return [{ name: 'delta', from: lineage.delta_from, to: head }];
  return [
    { name: 'inherited', from: base, to: lineage.boundary },
    { name: 'since', from: lineage.boundary, to: head },
  ];
}

/** What came since the last review, unless that review's commit has been rewritten. */
async function roundPart(repo: Repo, session: Session, head: string, commits: Commit[]): Promise<Range[]> {
  const from = session.last_review?.head ?? head;
  if (from === head || session.phase === 'finalize') return [];
  const at = commits.findIndex(({ id }) => id === from);
  if (at < 0 && !(await isAncestor(repo, from, head))) return [];
  return [
    await readRange(repo, session, { name: 'round', from, to: head }, at < 0 ? undefined : commits.slice(at + 1)),
  ];
}

async function readRange(repo: Repo, session: Session, span: Span, known?: Commit[]): Promise<Range> {
  const [commits, patch] = await Promise.all([
    known ?? commitsBetween(repo, span.from, span.to),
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
  const whole = await Promise.all(spansOf(session, evidence.head).map((span) => readRange(repo, session, span)));
  const ranges = [...whole, ...(await roundPart(repo, session, evidence.head, whole.at(-1)?.commits ?? []))];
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
