import type { Config } from '../../../schemas/config.ts';
import type { Change, Receipt } from '../../../schemas/receipt.ts';
import { setAsideAccepted } from '../branch/accepted.ts';
import type { EditedLines } from './copies.ts';
import { type Coverage, type CoverageFacts, exactReceipt, findCoverage } from './coverage.ts';
import { type Exposed, holdsWork, type SessionWork } from './work.ts';

export interface SessionFacts extends SessionWork {
  id: string;
  receipt: Receipt | null;
  /** Whether the remote's target has its work. */
  merged: boolean;
}

/** All that decides one ref of a push. */
export interface PushFacts extends CoverageFacts {
  rules: Pick<Config['push'], 'require' | 'rebased'>;
  /** False for a tag. */
  isBranch: boolean;
  /** The commits that the target lacks. */
  commits: Set<string>;
  steps: Change[];
  lines: EditedLines;
  /** Newest first. Those that have nothing to do with this ref may be left out. */
  sessions: SessionFacts[];
  /** A journal entry that cannot be read might have been about any ref. */
  hasUnreadable: boolean;
}

export type PushDecision =
  | { verdict: 'free' }
  | { verdict: 'covered'; coverage: Coverage }
  /** `sessions` are those on whose account it needs a receipt, and `unaccepted` is what none covers. */
  | { verdict: 'refused'; sessions: string[]; unaccepted: Change[] };

/** A receipt from before targets were recorded vouches for all of its content, as it did when it was written. */
function vouchesForAll({ target }: Receipt): boolean {
  return target === undefined;
}

/** The coverage that no session can overrule. With it, the rest of the facts need not be read. */
export function certainCoverage(facts: CoverageFacts, rebased: boolean): Coverage | null {
  const exact = exactReceipt(facts);
  const isAllAccepted = (): boolean => setAsideAccepted(facts.own, facts.receipts).rest.length === 0;
  if (exact) return vouchesForAll(exact) || isAllAccepted() ? { receipt: exact, match: 'exact' } : null;
  return findCoverage(facts, rebased);
}

function gatingSessions(facts: PushFacts, exact: Receipt | null): SessionFacts[] {
  const { sessions } = facts;
  const { layers, rest } = setAsideAccepted(facts.own, facts.receipts);
  const isLayer = ({ id }: SessionFacts): boolean => layers.some(({ session }) => session === id);
  const restPaths = new Set(rest.map(({ path }) => path));
  const isIntact = (one: SessionFacts): boolean =>
    isLayer(one) && !one.receipt?.files.some(({ path }) => restPaths.has(path));
  const settled = sessions.filter((one) => one.merged || one.receipt?.content === facts.content || isIntact(one));
  const accepted = new Set(settled.flatMap(({ commits }) => commits));

  const holdsUnaccepted = (session: SessionFacts): boolean => {
    // A later acceptance on the same branch speaks for the files that it covers, whatever became of the commits.
    const later = settled.filter(({ id, onBranch }) => onBranch && session.onBranch && id > session.id);
    const spokenFor = new Set(later.flatMap(({ receipt }) => receipt?.files.map(({ path }) => path) ?? []));
    const exposed: Exposed = { ...facts, changes: rest.filter(({ path }) => !spokenFor.has(path)) };
    const unaccepted = (commits: string[]): string[] => commits.filter((commit) => !accepted.has(commit));
    const versions = settled.includes(session) ? new Set<string>() : session.versions;
    return holdsWork(exposed, {
      ...session,
      versions,
      commits: unaccepted(session.commits),
      strays: unaccepted(session.strays),
    });
  };
  const changedSinceAcceptance = (session: SessionFacts): boolean =>
    !exact &&
    session.receipt !== null &&
    session.onBranch &&
    !session.merged &&
    (isLayer(session) || session.commits.some((commit) => session.line.has(commit)));
  return sessions.filter((session) => holdsUnaccepted(session) || changedSinceAcceptance(session));
}

/** Whether one ref may be pushed. */
export function decidePush(facts: PushFacts): PushDecision {
  const certain = certainCoverage(facts, facts.rules.rebased);
  if (certain) return { verdict: 'covered', coverage: certain };

  // A review from a base that the operator named has not seen what lies beneath it.
  const exact = exactReceipt(facts);
  const sessions = gatingSessions(facts, exact);
  if (exact && sessions.length === 0) return { verdict: 'covered', coverage: { receipt: exact, match: 'exact' } };
  const always = facts.rules.require === 'always' && facts.isBranch;
  if (sessions.length === 0 && (facts.own.length === 0 || !(always || facts.hasUnreadable))) return { verdict: 'free' };
  const unaccepted = setAsideAccepted(facts.own, facts.receipts).rest;
  return { verdict: 'refused', sessions: sessions.map(({ id }) => id), unaccepted };
}
