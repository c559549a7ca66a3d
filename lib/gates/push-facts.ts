import type { Config } from '../../schemas/config.ts';
import type { JournalEntry } from '../../schemas/journal.ts';
import { contentDigest } from '../git/content.ts';
import { existing, mergeBase, newCommits } from '../git/history.ts';
import { ownChange } from '../git/own-change.ts';
import type { Repo } from '../git/repo.ts';
import { boundaryOf } from '../loop/branch/graph.ts';
import { type Branch, isRemote, namedTarget, publishedTargets, type Refs, tipsOf } from '../loop/branch/targets.ts';
import { certainCoverage, type PushFacts } from '../loop/push/decide.ts';
import type { Journal, JournalReader } from '../store/journal.ts';
import { withWorkSoFar } from '../store/session-work.ts';
import { readCoverageFacts } from './coverage-facts.ts';
import type { Outgoing } from './outgoing.ts';
import { readSessionFacts, type Subject } from './session-facts.ts';

/** What is the same for every ref of a push. */
export interface Scene {
  config: Config;
  refs: Refs;
  journal: JournalReader;
}

/** Its journal has what open sessions have committed. */
export interface Gathered extends Journal {
  facts: PushFacts;
  subject: Subject;
}

/**
 * Where the remote has the ref's target: the one named for its last session, else the config's, else the long-lived
 * branches. With none of those, all that the remote has stands in.
 */
async function readTarget(
  repo: Repo,
  { config, refs }: Scene,
  { remoteBranch, remoteTip }: Outgoing,
  last: JournalEntry | undefined,
): Promise<Pick<Subject, 'targetTips' | 'isTarget'>> {
  const published = (name: string | null | undefined): Branch[] => namedTarget(refs, name ?? null).filter(isRemote);
  const usual = [...published(config.base), ...publishedTargets(refs)];
  const isTarget = usual.some(({ name }) => name === remoteBranch);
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
  const { commit, localBranch } = outgoing;
  const rules = scene.config.push;
  const isOfBranch = ({ branch }: JournalEntry): boolean => branch !== null && branch === localBranch;
  const target = await readTarget(repo, scene, outgoing, scene.journal(isOfBranch).entries.find(isOfBranch));
  const [own, content] = await Promise.all([ownChange(repo, commit, target.targetTips), contentDigest(repo, commit)]);
  const subject = { outgoing, own, refs: scene.refs, ...target };
  const fromJournal = (journal: Journal): Gathered => ({
    ...journal,
    subject,
    facts: {
      ...{ rules, isBranch: outgoing.remoteBranch !== null, hasUnreadable: journal.unreadable.length > 0 },
      ...{ content, own: own.changes, fromOtherBases: [] },
      receipts: journal.entries.flatMap(({ receipt }) => receipt ?? []),
      ...{ sessions: [], commits: new Set(), steps: [], lines: new Map() },
    },
  });
  const recent = fromJournal(scene.journal(isOfBranch));
  const plain = certainCoverage(recent.facts, rules.rebased) ? recent : fromJournal(scene.journal());
  if (certainCoverage(plain.facts, rules.rebased)) return plain;

  const entries = await Promise.all(
    plain.entries.map((entry) => (entry.open ? withWorkSoFar(repo, entry, scene.refs) : entry)),
  );
  const [coverage, sessions] = await Promise.all([
    otherBases(repo, scene, outgoing).then((bases) =>
      readCoverageFacts(repo, commit, { own, content, otherBases: bases }, plain.facts.receipts),
    ),
    readSessionFacts(repo, subject, entries),
  ]);
  return { ...plain, entries, facts: { ...plain.facts, ...coverage, ...sessions } };
}
