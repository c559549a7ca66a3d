import type { Config } from '../../schemas/config.ts';
import type { JournalEntry } from '../../schemas/journal.ts';
import { contentDigest } from '../git/content.ts';
import { existing, mergeBase, newCommits } from '../git/history.ts';
import { ownChange } from '../git/own-change.ts';
import type { Repo } from '../git/repo.ts';
import { boundaryOf } from '../loop/branch/graph.ts';
import { type Branch, isRemote, namedTarget, publishedTargets, type Refs, tipsOf } from '../loop/branch/targets.ts';
import { certainCoverage, type PushFacts } from '../loop/push/decide.ts';
import type { Journal } from '../store/journal.ts';
import { withWorkSoFar } from '../store/session-work.ts';
import { readCoverageFacts } from './coverage-facts.ts';
import type { Outgoing } from './outgoing.ts';
import { readSessionFacts, type Subject } from './session-facts.ts';

/** What is the same for every ref of a push. */
export interface Scene extends Journal {
  config: Config;
  refs: Refs;
}

export interface Gathered {
  facts: PushFacts;
  subject: Subject;
  /** The journal, with what open sessions have committed. */
  entries: JournalEntry[];
}

/**
 * Where the remote has the ref's target: the one named for its last session, else the config's, else the long-lived
 * branches. With none of those, all that the remote has stands in.
 */
async function readTarget(
  repo: Repo,
  { config, refs, entries }: Scene,
  outgoing: Outgoing,
): Promise<Pick<Subject, 'targetTips' | 'isTarget'>> {
  const { localBranch, remoteBranch, remoteTip } = outgoing;
  const published = (name: string | null | undefined): Branch[] => namedTarget(refs, name ?? null).filter(isRemote);
  const usual = [...published(config.base), ...publishedTargets(refs)];
  const isTarget = usual.some(({ name }) => name === remoteBranch);
  const last = entries.find(({ branch }) => branch !== null && branch === localBranch);
  const named = isTarget ? [] : [published(last?.base_rule === 'named' ? last.target : null), published(config.base)];
  const targets = [...named, usual, refs.branches.filter(isRemote)].find(({ length }) => length > 0) ?? [];
  // Tracking refs may be stale, and a push to an address has none.
  const standing = remoteTip && (isTarget || usual.length === 0) ? await existing(repo, [remoteTip]) : [];
  return { targetTips: [...new Set([...tipsOf(targets), ...standing])], isTarget };
}

/** The other commits of the remote's that a clean rebase may have put this one on. */
async function otherBases(repo: Repo, { refs }: Scene, { commit, remoteTip }: Outgoing): Promise<(string | null)[]> {
  const known = [...tipsOf(refs.branches.filter(isRemote)), ...(remoteTip ? [remoteTip] : [])];
  const [unpushed, nearest] = await Promise.all([
    newCommits(repo, [commit], known),
    mergeBase(repo, commit, tipsOf(publishedTargets(refs))),
  ]);
  return [...boundaryOf(unpushed), nearest];
}

/** Reads all that decides one ref, and no more than it takes where a receipt plainly covers it. */
export async function gatherPushFacts(repo: Repo, scene: Scene, outgoing: Outgoing): Promise<Gathered> {
  const { commit } = outgoing;
  const rules = scene.config.push;
  const target = await readTarget(repo, scene, outgoing);
  const [own, content] = await Promise.all([ownChange(repo, commit, target.targetTips), contentDigest(repo, commit)]);
  const subject = { outgoing, own, refs: scene.refs, ...target };
  const receipts = scene.entries.flatMap(({ receipt }) => receipt ?? []);
  const plain: PushFacts = {
    ...{ rules, isBranch: outgoing.remoteBranch !== null, hasUnreadable: scene.unreadable.length > 0 },
    ...{ content, own: own.changes, fromOtherBases: [], receipts },
    ...{ sessions: [], commits: new Set(), steps: [], lines: new Map() },
  };
  if (certainCoverage(plain, rules.rebased)) return { facts: plain, subject, entries: scene.entries };

  const entries = await Promise.all(
    scene.entries.map((entry) => (entry.open ? withWorkSoFar(repo, entry, scene.refs) : entry)),
  );
  const [coverage, sessions] = await Promise.all([
    otherBases(repo, scene, outgoing).then((bases) =>
      readCoverageFacts(repo, commit, { own, content, otherBases: bases }, receipts),
    ),
    readSessionFacts(repo, subject, entries),
  ]);
  return { facts: { ...plain, ...coverage, ...sessions }, subject, entries };
}
