import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { JournalEntry } from '../../schemas/journal.ts';
import type { Repo } from '../git/repo.ts';
import { listWorkTrees } from '../git/work-trees.ts';
import { publishedTargets } from '../loop/branch/targets.ts';
import type { Problem } from '../loop/problem.ts';
import { departures } from '../loop/push/coverage.ts';
import type { PushDecision } from '../loop/push/decide.ts';
import { quote } from '../loop/text/shell-words.ts';
import { listed, short } from '../loop/text/wording.ts';
import { cliCommand } from '../process/installation.ts';
import { exitReasonFile } from '../store/layout.ts';
import { sessionBreaches } from '../store/locks/breaches.ts';
import { breachMessage } from '../store/locks.ts';
import { stateFile } from '../store/state.ts';
import type { Outgoing } from './outgoing.ts';
import type { Gathered } from './push-facts.ts';

export const OVERRIDE = 'RLCR_ALLOW_PUSH';

type WayOut = Pick<Problem, 'fix' | 'commands'>;
type Refused = Extract<PushDecision, { verdict: 'refused' }>;

function whatDiffers({ facts }: Gathered, { unaccepted }: Refused, entry: JournalEntry | undefined): string {
  const inPaths = (paths: string[]): string => (paths.length > 0 ? `: ${listed(paths, 20)}.` : '.');
  if (entry?.receipt) {
    const paths = departures(facts, entry.receipt);
    return `It differs from ${short(entry.receipt.head)}, which session ${entry.id} accepted${inPaths(paths)}`;
  }
  const paths = inPaths(unaccepted.map(({ path }) => path));
  if (!entry) return `No review has accepted its change${paths}`;
  return `Session ${entry.id} ${entry.open ? 'is still open' : `ended as ${entry.verdict}`}, so this is unaccepted${paths}`;
}

function isLive({ id, open, work_tree }: JournalEntry): boolean {
  return open && existsSync(join(work_tree, stateFile(id)));
}

function goOnWith({ root }: Repo, { id, work_tree, verdict }: JournalEntry): WayOut {
  const there = work_tree === root ? [] : [`cd ${quote(work_tree)}`];
  if (verdict === 'paused')
    return { fix: 'The session is paused. Go on with it:', commands: [...there, `${cliCommand(root)} resume`] };
  if (verdict)
    return { fix: 'The session is halted. This shows the way on:', commands: [...there, `cat ${exitReasonFile(id)}`] };
  return { fix: 'Finish the session:', commands: [...there, `${cliCommand(root)} next`] };
}

/** `review` finds the gate's base by itself, unless the remote has no target or the branch's sessions were told another. */
function baseFlag({ subject, entries }: Gathered, holders: JournalEntry[]): string {
  const { outgoing, own, refs } = subject;
  const last = entries.find(({ branch }) => branch === outgoing.localBranch);
  const isFound = publishedTargets(refs).length > 0 && (last?.base_rule ?? 'nearest') === 'nearest';
  const exact = entries.some(({ receipt }) => receipt?.head === outgoing.commit);
  const base = own.meeting ?? holders.at(-1)?.base;
  return base === undefined || (isFound && !exact) ? '' : ` --base ${short(base)}`;
}

/** A review is of HEAD, in a work tree with no open session, so this first goes to one. */
async function reviewOf(
  repo: Repo,
  { commit, localBranch }: Outgoing,
  entries: JournalEntry[],
  flags: string,
): Promise<string[]> {
  const trees = await listWorkTrees(repo);
  const isAtIt = ({ head, branch }: (typeof trees)[number]): boolean =>
    localBranch ? branch === localBranch : head === commit;
  const place =
    trees.find((tree) => tree.root === repo.root && isAtIt(tree)) ?? trees.find((tree) => localBranch && isAtIt(tree));
  const root = place?.root ?? repo.root;
  const review = `${cliCommand(repo.root)} review${flags}`;
  if (entries.some((entry) => isLive(entry) && entry.work_tree === root)) {
    const aside = quote(`${root}-review-${short(commit)}`);
    return [
      `git worktree add --detach ${aside} ${short(commit)}`,
      `(cd ${aside} && ${review})`,
      `git worktree remove --force ${aside}`,
    ];
  }
  if (place) return root === repo.root ? [review] : [`cd ${quote(root)}`, review];
  return [`git switch ${localBranch ? quote(localBranch) : `--detach ${short(commit)}`}`, review];
}

async function wayOut(repo: Repo, gathered: Gathered, holders: JournalEntry[]): Promise<WayOut> {
  const { subject, entries, facts } = gathered;
  const { outgoing } = subject;
  const isGoingOut = ({ branch, commits }: JournalEntry): boolean =>
    branch === outgoing.localBranch || commits.some((commit) => facts.commits.has(commit));
  const session = [
    ...holders.filter(isGoingOut),
    ...entries.filter(({ branch }) => branch !== null && branch === outgoing.localBranch),
  ].find(isLive);
  if (session) return goOnWith(repo, session);
  const commands = await reviewOf(repo, outgoing, entries, baseFlag(gathered, holders));
  return { fix: 'One review of it as it stands earns the receipt:', commands };
}

async function lockBreaches(repo: Repo, { commit }: Outgoing, entry: JournalEntry): Promise<Problem[]> {
  const cli = cliCommand(repo.root);
  return (await sessionBreaches(repo, entry, { place: 'commit', commit })).map((breach) => ({
    code: `lock-as-${entry.lock_semantic}`,
    file: breach.path,
    message: breachMessage(breach, 'commit', entry.lock_semantic),
    fix: `Session ${entry.id} is open. Put notes in the round's summary, and restore the file as "${cli} check" prints, or change it with "${cli} amend".`,
  }));
}

/** Names what was not accepted, and the commands that would get it accepted. */
export async function refusalsOf(repo: Repo, gathered: Gathered, refused: Refused): Promise<Problem[]> {
  const { outgoing } = gathered.subject;
  const holders = gathered.entries.filter(({ id }) => refused.sessions.includes(id));
  const locking = holders.filter(
    ({ open, commits }) => open && commits.some((commit) => gathered.facts.commits.has(commit)),
  );
  const breaches = await Promise.all(locking.map((entry) => lockBreaches(repo, outgoing, entry)));
  const message = `${outgoing.ref} at ${short(outgoing.commit)} has no receipt. ${whatDiffers(gathered, refused, holders[0])}`;
  return [...breaches.flat(), { code: 'not-accepted', message, ...(await wayOut(repo, gathered, holders)) }];
}
