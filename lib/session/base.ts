import type { Session } from '../../schemas/session.ts';
import { baseOf } from '../git/base.ts';
import { changesByCommit, existing, isAncestor, isShallow, mergeBase, resolveCommit } from '../git/history.ts';
import { ownChange } from '../git/own-change.ts';
import { upstreamAhead } from '../git/refs.ts';
import type { Repo } from '../git/repo.ts';
import {
  type Branch,
  branchMeant,
  isRemote,
  likelyTargets,
  namedTarget,
  type Refs,
  tipsOf,
} from '../loop/branch/targets.ts';
import { unique } from '../loop/lists.ts';
import type { Source } from '../loop/rounds/lineage.ts';
import { receiptsAmong } from '../store/receipts.ts';
import { type GivenBase, historyMissing, unknownBase } from './base-refusals.ts';

export interface Position {
  head: string;
  /** Null on a detached HEAD. */
  branch: string | null;
  refs: Refs;
}

/** Where a session's review starts, and how the next stop finds that again. */
export type Range = Required<Pick<Session, 'base' | 'target' | 'base_rule'>>;

function fixedAt(base: string): Range {
  return { base, target: null, base_rule: 'fixed' };
}

/** The likeliest of the branches that have the meeting. */
async function nameOfTarget(repo: Repo, meeting: string, targets: Branch[]): Promise<string> {
  const names = unique(targets.map(({ name }) => name));
  for (const name of names.slice(0, -1)) {
    if (await isAncestor(repo, meeting, ...tipsOf(targets.filter((target) => target.name === name)))) return name;
  }
  return names.at(-1) ?? '';
}

/** Against the named target or, with null, the nearest. Null where the branch meets none. */
async function towards(repo: Repo, { head, branch, refs }: Position, name: string | null): Promise<Range | null> {
  const targets = name === null ? likelyTargets(refs, branch) : namedTarget(refs, name);
  if (targets.length === 0) return null;
  const own = await ownChange(repo, head, tipsOf(targets));
  const { meeting } = own;
  if (meeting === null) return null;
  const commits = [...own.commits.keys()];
  const edits = await changesByCommit(repo, commits);
  const receipts = await receiptsAmong(repo, head, commits, [...edits.values()].flat());
  const beneath = receipts.filter((receipt) => receipt.branch !== branch);
  const [base, target] = await Promise.all([
    baseOf(repo, { ...own, meeting, edits }, tipsOf(targets), beneath),
    nameOfTarget(repo, meeting, targets),
  ]);
  return { base, target, base_rule: name === null ? 'nearest' : 'named' };
}

/** A local branch that the remote has under another name stands for that one, where that is ahead. */
async function targetMeant(repo: Repo, refs: Refs, typed: string): Promise<string | null> {
  const name = branchMeant(refs, typed)?.name;
  if (name === undefined || namedTarget(refs, name).some(isRemote)) return name ?? null;
  return (await upstreamAhead(repo, name)) ?? name;
}

async function givenRange(repo: Repo, position: Position, given: GivenBase): Promise<Range> {
  const target = await targetMeant(repo, position.refs, given.name);
  const commit = target === null ? await resolveCommit(repo, given.name) : null;
  const fixed = commit && (await mergeBase(repo, position.head, [commit]));
  const range = fixed ? fixedAt(fixed) : target && (await towards(repo, position, target));
  if (range) return range;
  if ((target || commit) && (await isShallow(repo))) throw historyMissing(given.name);
  throw await unknownBase(repo, position.refs, given);
}

/** A restart keeps to its source's base where the target would not lead there: the work is on it, or there is none. */
async function sourceRange(repo: Repo, head: string, source: Source, found: Range | null): Promise<Range | null> {
  const { base, head: last, base_rule, hasWork } = source;
  if (base === null || base === found?.base || !(await isAncestor(repo, base, head))) return null;
  if (found === null || base_rule === 'fixed') return fixedAt(base);
  if (!(await isAncestor(repo, base, found.base))) return base_rule === undefined ? fixedAt(base) : null;
  const hasLanded = hasWork && last !== null && (await isAncestor(repo, last, found.base));
  return hasLanded ? fixedAt(base) : null;
}

/** The range of a new session: by `--base`, else its source's target, else the config's, else the nearest. */
export async function firstRange(
  repo: Repo,
  position: Position,
  given: { flag?: string; config?: string },
  source: Source | null,
): Promise<Range> {
  if (given.flag) return givenRange(repo, position, { name: given.flag, from: 'flag' });
  const inherited = source?.base_rule === 'named' && (await towards(repo, position, source.target ?? null));
  const found =
    inherited ||
    (await (given.config
      ? givenRange(repo, position, { name: given.config, from: 'config' })
      : towards(repo, position, null)));
  const [unmet] = found ? [] : likelyTargets(position.refs, position.branch);
  if (unmet && (await isShallow(repo))) throw historyMissing(unmet.name);
  return (source && (await sourceRange(repo, position.head, source, found))) ?? found ?? fixedAt(position.head);
}

/** Where the branch meets the nearest target, whatever accepted work it is stacked on. */
function nearestMeeting(repo: Repo, { head, branch, refs }: Position): Promise<string | null> {
  return mergeBase(repo, head, tipsOf(likelyTargets(refs, branch)));
}

/** 0.1.0 did not record whether `--base` was given, which shows in a base other than the one that it would have found. */
async function ruleOf(repo: Repo, position: Position, session: Session): Promise<Range['base_rule']> {
  if (session.base_rule) return session.base_rule;
  const [head] = await existing(repo, [session.head]);
  return head && (await nearestMeeting(repo, { ...position, head })) === session.base ? 'nearest' : 'fixed';
}

/** A fixed base moves only with a rebase: to where the branch now meets its target, or to what is left of the base. */
async function afterRewrite(repo: Repo, position: Position, { base }: Session): Promise<string> {
  const { head } = position;
  const kept = (await mergeBase(repo, head, await existing(repo, [base]))) ?? head;
  const fork = await nearestMeeting(repo, position);
  return fork !== null && fork !== head && (await isAncestor(repo, kept, fork)) ? fork : kept;
}

/** The range of an open session, worked out again. A named target that has been deleted gives way to the nearest. */
export async function currentRange(
  repo: Repo,
  position: Position,
  session: Session,
  rewritten: boolean,
): Promise<Range> {
  const base_rule = await ruleOf(repo, position, session);
  const named = base_rule === 'named' && (await towards(repo, position, session.target));
  const found = base_rule !== 'fixed' && (named || (await towards(repo, position, null)));
  if (found) return found;
  return {
    base: rewritten ? await afterRewrite(repo, position, session) : session.base,
    target: session.target,
    base_rule,
  };
}
