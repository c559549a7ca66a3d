import type { Receipt } from '../../../schemas/receipt.ts';
import type { ReviewerSettings } from '../../../schemas/reviewer.ts';
import type { Finding, Lock, Session, Waiver } from '../../../schemas/session.ts';
import type { Ledger } from '../findings/ledger.ts';
import { isUnresolved } from '../findings/locus.ts';
import { lockOn } from '../plan/locks.ts';
import { afresh } from './operator.ts';

/** An earlier session that a new one goes on from: one of ours, or one of Humanize's. */
export interface Source extends Ledger {
  id: string;
  verdict: string;
  /** Why another session is needed, as the source's ending put it. */
  why: string | null;
  target?: string | null;
  base_rule?: Session['base_rule'];
  base: string | null;
  /** Null where the source did not record it. All the work since the base then counts as its own. */
  head: string | null;
  /** False where it made and inherited no commit, and at most followed its target. */
  hasWork: boolean;
  /** Set when the source was accepted. */
  receipt: Receipt | null;
  reviewer: ReviewerSettings | null;
  locks: Lock[];
  plan: { path: string; text: string | null; sha256: string | null };
  waivers: Waiver[];
  /** Scenarios that passed when it ended. */
  passed: string[];
}

/**
 * The source's unresolved findings, under the same ids, for the next review to judge afresh.
 * A locked file that the operator has since amended no longer stands between a finding and its fix.
 */
export function carriedFindings(source: Source, locks: Lock[], criteria: string[]): Finding[] {
  const wasAmended = (path: string): boolean => {
    const [then, now] = [lockOn(path, source.locks), lockOn(path, locks)];
    return then !== undefined && then.sha256 !== now?.sha256;
  };
  const hasCriterion = ({ criterion }: Finding): boolean => criterion !== null && criteria.includes(criterion);
  return source.findings.filter(isUnresolved).map((finding) => ({
    ...afresh(finding),
    proposed: 'in-round-fixable',
    criterion: hasCriterion(finding) ? finding.criterion : null,
    fix_paths: finding.fix_paths.filter((path) => !wasAmended(path)),
    opened: null,
  }));
}
