import type { JournalEntry } from '../../schemas/journal.ts';
import { listTree } from '../git/content.ts';
import { linesBetween, linesByCommit } from '../git/edited-lines.ts';
import { changesByCommit, existing, isAncestor, newCommits } from '../git/history.ts';
import { hasLanded } from '../git/landed.ts';
import type { OwnChange } from '../git/own-change.ts';
import { branchMoves } from '../git/reflog.ts';
import type { Repo } from '../git/repo.ts';
import { type Move, renamedTo, unbrokenLine } from '../loop/branch/moves.ts';
import { isRemote, type Refs } from '../loop/branch/targets.ts';
import { unique } from '../loop/lists.ts';
import { versionsIn } from '../loop/push/changes.ts';
import type { PushFacts, SessionFacts } from '../loop/push/decide.ts';
import { holdsWork } from '../loop/push/work.ts';
import { mergedTips } from '../store/session-work.ts';
import type { Outgoing } from './outgoing.ts';

/** Of the sessions that only share a file with a ref, this many have their lines compared with it. */
const COMPARED = 50;

export interface Subject {
  outgoing: Outgoing;
  own: OwnChange;
  refs: Refs;
  targetTips: string[];
  /** Whether the ref is one that work is merged into. */
  isTarget: boolean;
}

async function lineOf(repo: Repo, moves: Move[], targetTips: string[]): Promise<Set<string>> {
  const own = await newCommits(repo, unique(moves.map(({ commit }) => commit)), targetTips);
  return new Set(unbrokenLine(moves, (commit) => own.has(commit)));
}

function pathsOf({ receipt, changes }: JournalEntry): Set<string> {
  return new Set([...(receipt?.files ?? []), ...changes].map(({ path }) => path));
}

/** What a session's branch has since made of its files, which a squash would carry with no trace of the session's own. */
async function laterVersions(
  repo: Repo,
  { refs, targetTips }: Subject,
  entry: JournalEntry,
  paths: string[],
): Promise<string[]> {
  const branch = refs.branches.find((one) => !isRemote(one) && one.name === entry.branch);
  if (!branch || branch.tip === entry.head || paths.length === 0) return [];
  const line = await lineOf(repo, await branchMoves(repo, branch.name), targetTips);
  if (!entry.commits.some((commit) => line.has(commit))) return [];
  const files = await listTree(repo, branch.tip, paths);
  return [...versionsIn(files.map(({ mode, id, path }) => ({ path, before: null, after: `${mode} ${id}` })))];
}

function isMerged(repo: Repo, refs: Refs, entry: JournalEntry, targetTips: string[]): Promise<boolean> {
  const tips = unique([...mergedTips(refs, entry), ...targetTips]);
  return entry.receipt ? hasLanded(repo, entry.receipt, tips) : isAncestor(repo, entry.head, ...tips);
}

/** The sessions that a ref may have to do with, and what would show their work in it. */
export async function readSessionFacts(
  repo: Repo,
  subject: Subject,
  entries: JournalEntry[],
): Promise<Pick<PushFacts, 'sessions' | 'commits' | 'steps' | 'lines'>> {
  const { outgoing, own, refs, targetTips } = subject;
  const { localBranch, remoteBranch } = outgoing;
  const commits = new Set(own.commits.keys());
  const moves = localBranch === null || entries.length === 0 ? [] : await branchMoves(repo, localBranch);
  const isOnBranch = ({ branch, started_at }: JournalEntry): boolean =>
    branch === null
      ? !subject.isTarget
      : branch === remoteBranch || renamedTo(moves, branch, started_at) === localBranch;
  const sharedPaths = (entry: JournalEntry): string[] => {
    const paths = pathsOf(entry);
    return own.changes.map(({ path }) => path).filter((path) => paths.has(path));
  };
  const workOf = (entry: JournalEntry): string[] => [...entry.commits, ...entry.strays];
  const stood = new Set(moves.map(({ commit }) => commit));
  const near = entries.filter(
    (entry) =>
      workOf(entry).some((commit) => commits.has(commit) || stood.has(commit)) || sharedPaths(entry).length > 0,
  );
  if (near.length === 0) return { sessions: [], commits, steps: [], lines: new Map() };

  const compared = near.filter((entry) => sharedPaths(entry).length > 0).slice(0, COMPARED);
  const [line, byCommit, lines, edits, later] = await Promise.all([
    lineOf(repo, moves, targetTips),
    changesByCommit(repo, [...commits]),
    compared.length > 0 ? linesBetween(repo, own.from, outgoing.commit) : new Map(),
    existing(repo, unique(compared.flatMap(workOf))).then((kept) => linesByCommit(repo, kept)),
    Promise.all(compared.map((entry) => laterVersions(repo, subject, entry, sharedPaths(entry)))),
  ]);
  const steps = [...byCommit.values()].flat();
  const traced = near.map((entry) => ({
    entry,
    work: {
      commits: entry.commits,
      strays: entry.strays,
      paths: pathsOf(entry),
      versions: new Set([
        ...versionsIn([...(entry.receipt?.files ?? []), ...entry.changes]),
        ...(later[compared.indexOf(entry)] ?? []),
      ]),
      edits,
      onBranch: isOnBranch(entry),
      line,
    },
  }));
  // Whether work is merged takes a search of history, so it is asked only of the sessions that left a trace here.
  const related = traced.filter(
    ({ work }) =>
      work.commits.some((commit) => line.has(commit)) ||
      holdsWork({ commits, changes: own.changes, steps, lines }, work),
  );
  const sessions = await Promise.all(
    related.map(async ({ entry, work }): Promise<SessionFacts> => {
      return { ...work, id: entry.id, receipt: entry.receipt, merged: await isMerged(repo, refs, entry, targetTips) };
    }),
  );
  return { sessions, commits, steps, lines };
}
