import type { Session } from '../../../schemas/session.ts';
import { CONFIG_FILE } from '../../authored/locations.ts';
import { type Commit, commitsBetween, existing } from '../../git/history.ts';
import { type FileDiff, fileDiffs } from '../../git/patch.ts';
import type { Repo } from '../../git/repo.ts';
import { needsReadings } from '../../loop/findings/answer.ts';
import { idsOf, unique } from '../../loop/lists.ts';
import { sessionFile } from '../../store/layout.ts';
import { excludedAmong } from './standards.ts';

/** A longer diff goes in a file beside the prompt, which a reviewer with no shell can still read. */
const INLINE_PATCH_CHARACTERS = 60_000;
const COMMITS_LISTED = 30;

export type DiffMode = 'round' | 'whole';

interface Span {
  name: 'all' | 'inherited' | 'since' | 'delta' | 'round' | 'finalize';
  from: string;
  to: string;
}

interface ReadSpan extends Span {
  commits: Commit[];
  diffs: FileDiff[];
}

interface Listed {
  path: string;
  size: string;
}

/** A range as the templates have it. */
export interface Range extends Span {
  commits: Commit[];
  earlier_commits: number;
  /** The diff of every file. `file` is set where it is to be read on disk instead. */
  patch: string;
  file: string | null;
  /** The same without what the prompt says elsewhere, or need not say. */
  lean: {
    commits: Commit[];
    /** Empty where the files are `listed` instead. */
    patch: string;
    listed: Listed[];
    /** Whether they are listed only because their diff is too long to quote. */
    is_long: boolean;
    excluded: Listed[];
    file: string;
  };
}

function wholeSpans(session: Session, head: string): Span[] {
  const { base, lineage } = session;
  if (lineage?.delta_from) return [{ name: 'delta', from: lineage.delta_from, to: head }];
  if (!lineage || !needsReadings(session)) return [{ name: 'all', from: base, to: head }];
  return [
    { name: 'inherited', from: base, to: lineage.boundary },
    { name: 'since', from: lineage.boundary, to: head },
  ];
}

async function spansOf(repo: Repo, session: Session, head: string, mode: DiffMode): Promise<Span[]> {
  // A commit that was amended away may since have been pruned.
  const [from] = session.last_review ? await existing(repo, [session.last_review.head]) : [];
  if (!from) return wholeSpans(session, head);
  if (session.phase === 'finalize') return [{ name: 'finalize', from, to: head }];
  if (from === head && mode === 'whole') return wholeSpans(session, head);
  return [...wholeSpans(session, head), { name: 'round', from, to: head }];
}

async function readSpan(repo: Repo, span: Span): Promise<ReadSpan> {
  const [commits, diffs] = await Promise.all([
    commitsBetween(repo, span.from, span.to),
    fileDiffs(repo, span.from, span.to),
  ]);
  return { ...span, commits, diffs };
}

function joined(diffs: FileDiff[]): string {
  return diffs.map(({ patch }) => patch).join('');
}

function isLong(diffs: FileDiff[]): boolean {
  return joined(diffs).length > INLINE_PATCH_CHARACTERS;
}

function withSize({ path, patch }: FileDiff): Listed {
  const lines = patch.slice(patch.indexOf('\n@@')).split('\n');
  const count = (sign: string): string => sign + lines.filter((line) => line.startsWith(sign)).length;
  return { path, size: `${count('+')} ${count('-')} lines, ${Math.ceil(Buffer.byteLength(patch) / 1024)} KB` };
}

/** How much of a range's diff the prompt has to hold. `elsewhere`: another range shows what matters of it. */
type Treatment = 'quoted' | 'earlier work' | 'elsewhere';

function treatmentOf({ name }: Span, spans: Span[], mode: DiffMode): Treatment {
  if (mode === 'whole') return name === 'round' ? 'elsewhere' : 'quoted';
  return name !== 'round' && spans.some((span) => span.name === 'round') ? 'earlier work' : 'quoted';
}

/** The ranges that the reviewer is shown, each apart from the others, and the file that holds each one's diff. */
export async function readRanges(
  repo: Repo,
  session: Session,
  head: string,
  mode: DiffMode,
): Promise<{ ranges: Range[]; onDisk: Record<string, string> }> {
  const spans = await Promise.all((await spansOf(repo, session, head, mode)).map((span) => readSpan(repo, span)));
  const paths = spans.flatMap(({ diffs }) => diffs.flatMap(({ path, oldPath }) => [path, oldPath]));
  const excluded = await excludedAmong(repo, session, unique(paths));
  // Moving a file to an excluded path does not hide it.
  const isExcluded = ({ path, oldPath }: FileDiff): boolean => excluded.has(path) && excluded.has(oldPath);
  const inRound = new Set(idsOf(spans.find(({ name }) => name === 'round')?.commits ?? []));

  const onDisk: Record<string, string> = {};
  const ranges = spans.map(({ commits, diffs, ...span }): Range => {
    const file = sessionFile(session.id, `round-${session.round}-review-${span.name}.diff`);
    const [shown, hidden] = [diffs.filter((diff) => !isExcluded(diff)), diffs.filter(isExcluded)];
    onDisk[file] = joined([...shown, ...hidden]);
    // The plan and the change to the config each have a section of their own.
    const work = shown.filter(({ path }) => path !== session.plan.path && path !== CONFIG_FILE);
    const treatment = treatmentOf(span, spans, mode);
    const isInline = treatment === 'quoted' && !isLong(work);
    const latest = commits.slice(-COMMITS_LISTED);
    return {
      ...span,
      commits: latest,
      earlier_commits: commits.length - latest.length,
      patch: joined(diffs),
      file: treatment === 'earlier work' || isLong(diffs) ? file : null,
      lean: {
        commits: latest.filter(({ id }) => span.name === 'round' || !inRound.has(id)),
        patch: isInline ? joined(work) : '',
        listed: isInline ? [] : work.map(withSize),
        is_long: treatment === 'quoted' && !isInline,
        excluded: hidden.map(withSize),
        file,
      },
    };
  });
  return { ranges, onDisk };
}
