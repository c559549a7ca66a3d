import picomatch from 'picomatch';
import type { Config } from '../../schemas/config.ts';
import type { JournalEntry } from '../../schemas/journal.ts';
import { existing, mergeBase, newCommits, resolveCommit } from '../git/history.ts';
import { type Refs, readRefs, remoteTrunkTips } from '../git/refs.ts';
import { gitOrNull, type Repo, records } from '../git/repo.ts';
import { unique } from '../loop/lists.ts';
import { type Problem, problemsOf } from '../loop/problem.ts';
import { short } from '../loop/text/wording.ts';
import { readConfig } from '../store/config.ts';
import { type Journal, logOverride, overridesLog, readJournal, writeEntry } from '../store/journal.ts';
import { breachesIn, breachMessage } from '../store/locks.ts';
import { hasArrived } from '../store/published.ts';
import { committedReceipts } from '../store/receipts.ts';
import { readOpenSession } from '../store/state.ts';
import { workSoFar } from '../store/work.ts';
import { findCoverage } from './coverage.ts';
import { type Outgoing, sessionsBehind } from './gating.ts';
import { refusalOf } from './push-refusal.ts';

export interface Push {
  /** The remote's name, or its address where it has none. */
  remote: string;
  /** What git gives a pre-push hook on stdin. */
  updates: string;
  /** The operator's reason for pushing without a receipt. */
  override?: string;
}

export interface PushVerdict {
  problems: Problem[];
  notes: string[];
}

interface Scene extends Journal {
  repo: Repo;
  rules: Config['push'];
  refs: Refs;
  /** Commits that the remote is known to have. What sits on an exempt branch went there unreviewed, and does not count. */
  known: string[];
}

interface Judged {
  outgoing: Outgoing;
  sessions: JournalEntry[];
  problems: Problem[];
  note?: string;
}

function branchOf(ref: string): string | null {
  return ref.startsWith('refs/heads/') ? ref.slice('refs/heads/'.length) : null;
}

function isExempt(branch: string | null, { exempt }: Config['push']): boolean {
  // In a branch name, as in a refspec, * also stands for slashes.
  return (
    branch !== null && exempt.some((glob) => glob !== '' && picomatch.isMatch(branch, glob, { dot: true, bash: true }))
  );
}

/** Null for a deletion, and for a tag on something other than a commit. */
async function readUpdate({ repo, refs, known }: Scene, line: string): Promise<Outgoing | null> {
  // The local side is whatever the user typed, and may hold spaces.
  const words = line.split(' ');
  const [id = '', ref = '', remoteId = ''] = words.splice(-3);
  const commit = /^0+$/.test(id) ? null : await resolveCommit(repo, id);
  if (!commit) return null;
  const local = words[0] === 'HEAD' ? await gitOrNull(repo, ['symbolic-ref', '-q', 'HEAD']) : words[0];
  const remoteTip = /^0+$/.test(remoteId) ? null : await resolveCommit(repo, remoteId);
  const { commits, boundary } = await newCommits(repo, commit, remoteTip ? [...known, remoteTip] : known);
  const fork = await mergeBase(repo, commit, remoteTrunkTips(refs));
  const bases = unique([...boundary, ...(fork ? [fork] : [])]);
  return { ref, commit, localBranch: branchOf(local ?? ''), remoteBranch: branchOf(ref), remoteTip, commits, bases };
}

async function checkPushedLocks(repo: Repo, { commit }: Outgoing, entry: JournalEntry): Promise<Problem[]> {
  return (await breachesIn(repo, entry.locks, { place: 'commit', commit })).map((breach) => ({
    code: `lock-as-${entry.lock_semantic}`,
    file: breach.path,
    message: breachMessage(breach, 'commit', entry.lock_semantic),
    fix: `Session ${entry.id} is open. Restore the file, or cancel the session and restart on the amended one.`,
  }));
}

async function judge(scene: Scene, outgoing: Outgoing): Promise<Judged> {
  const { repo, rules, entries, unreadable } = scene;
  if (isExempt(outgoing.remoteBranch, rules)) return { outgoing, sessions: [], problems: [] };
  const sessions = await sessionsBehind(repo, entries, outgoing, scene.refs);
  const always = rules.require === 'always' && outgoing.remoteBranch !== null;
  // An entry that cannot be read might have been about any ref.
  if (sessions.length === 0 && !always && unreadable.length === 0) return { outgoing, sessions, problems: [] };

  const open = sessions.filter((entry) => entry.open);
  const breaches = (await Promise.all(open.map((entry) => checkPushedLocks(repo, outgoing, entry)))).flat();
  const receipts = entries.flatMap(({ receipt }) => receipt ?? []);
  const bases = rules.rebased ? outgoing.bases : [];
  const coverage = await findCoverage(repo, outgoing.commit, bases, receipts, committedReceipts(repo, outgoing.commit));
  if (coverage) {
    const how = coverage.match === 'rebased' ? ' (rebased)' : '';
    const note = `${outgoing.ref} at ${short(outgoing.commit)} is covered by receipt ${coverage.receipt.session}${how}.`;
    return { outgoing, sessions, problems: breaches, note };
  }
  const latest = sessions[0] ?? entries.find(({ branch }) => branch !== null && branch === outgoing.localBranch);
  return { outgoing, sessions, problems: [...breaches, ...unreadable, await refusalOf(repo, outgoing, latest)] };
}

/** Brings the journal up to date with git: what open sessions have committed, and which pushes arrived. */
async function refresh(repo: Repo, entry: JournalEntry, known: string[]): Promise<JournalEntry> {
  if (entry.open) return { ...entry, ...(await workSoFar(repo, entry)) };
  if (!entry.pushed || entry.pushed.confirmed || !(await hasArrived(repo, entry, known))) return entry;
  const confirmed = { ...entry, pushed: { ...entry.pushed, confirmed: true } };
  writeEntry(repo.commonDir, confirmed);
  return confirmed;
}

async function setScene(repo: Repo, { remote, updates }: Push): Promise<Scene> {
  // During a session the config is locked, so an edit to it opens nothing.
  const rules = (readOpenSession(repo.root)?.config ?? readConfig(repo.root)).push;
  const refs = await readRefs(repo);
  const published = refs.branches.filter((branch) => branch.remote !== null && !isExempt(branch.name, rules));
  const own = published.filter((branch) => branch.remote === remote);
  const known = unique((own.length > 0 ? own : published).map(({ tip }) => tip));
  // A push to an address has no tracking refs, and then git's word on each remote ref is all there is.
  const reported = records(updates, '\n').map((line) => line.split(' ').slice(-2));
  const standing = reported.flatMap(([ref = '', id = '']) => (isExempt(branchOf(ref), rules) ? [] : id));
  const arrived = [...known, ...(await existing(repo, standing))];
  const { entries, unreadable } = readJournal(repo.commonDir);
  return {
    repo,
    rules,
    refs,
    known,
    unreadable,
    entries: await Promise.all(entries.map((entry) => refresh(repo, entry, arrived))),
  };
}

function remember({ commonDir }: Repo, { outgoing, sessions, problems }: Judged): void {
  const pushed = { tip: outgoing.commit, accepted: problems.length === 0, confirmed: false };
  for (const entry of sessions)
    if (!entry.open && !entry.pushed?.confirmed) writeEntry(commonDir, { ...entry, pushed });
}

async function judgeAll(repo: Repo, push: Push): Promise<Judged[]> {
  const scene = await setScene(repo, push);
  const judged: Judged[] = [];
  for (const line of records(push.updates, '\n')) {
    const outgoing = await readUpdate(scene, line);
    if (outgoing) judged.push(await judge(scene, outgoing));
  }
  return judged;
}

/** The pre-push gate. It judges the tip of each pushed ref, and stays shut when it cannot tell. */
export async function checkPush(repo: Repo, push: Push): Promise<PushVerdict> {
  let judged: Judged[] = [];
  let problems: Problem[];
  try {
    judged = await judgeAll(repo, push);
    problems = judged.flatMap((ref) => ref.problems);
  } catch (error) {
    problems = problemsOf(error);
  }
  const notes = judged.flatMap(({ note }) => note ?? []);
  if (problems.length > 0) {
    const reason = push.override?.trim();
    if (!reason) return { problems, notes: [] };
    logOverride(repo.commonDir, { remote: push.remote, updates: records(push.updates, '\n'), reason });
    notes.push(`Pushing without a receipt. The reason is logged in ${overridesLog(repo.commonDir)}.`);
  }
  for (const ref of judged) remember(repo, ref);
  return { problems: [], notes };
}
