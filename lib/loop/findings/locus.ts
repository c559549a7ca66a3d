import type { Gate } from '../../../schemas/plan.ts';
import type { Locus } from '../../../schemas/review.ts';
import type { Finding, Lock } from '../../../schemas/session.ts';
import { isWithin } from '../plan/criteria.ts';
import { lockOn } from '../plan/locks.ts';

/** What the tool knows for itself, and so need not take from the reviewer. */
export interface Facts {
  locks: Lock[];
  gates: Gate[];
}

export function lockedFixPaths({ fix_paths }: Pick<Finding, 'fix_paths'>, locks: Lock[]): string[] {
  return fix_paths.filter((path) => lockOn(path, locks));
}

export function isOnGate({ criterion, fix_paths }: Pick<Finding, 'criterion' | 'fix_paths'>, gates: Gate[]): boolean {
  return fix_paths.length === 0 && criterion !== null && gates.some((gate) => isWithin(criterion, gate.criterion));
}

/** Facts first, then a reviewer's out-of-loop tag, then the implementer's own word. */
export function locusOf(finding: Finding, { locks, gates }: Facts): Locus {
  if (lockedFixPaths(finding, locks).length > 0) return 'requires-plan-amend';
  if (isOnGate(finding, gates)) return 'requires-external-decision';
  if (finding.proposed !== 'in-round-fixable') return finding.proposed;
  return finding.pinned?.locus ?? 'in-round-fixable';
}

export function isUnresolved({ status }: Pick<Finding, 'status'>): boolean {
  return status === 'open' || status === 'parked';
}

/** Sets the locus of every unresolved finding, and parks those that the loop cannot reach. */
export function classify(findings: Finding[], facts: Facts): Finding[] {
  return findings.map((finding) => {
    if (!isUnresolved(finding)) return finding;
    const locus = locusOf(finding, facts);
    return { ...finding, locus, status: locus === 'in-round-fixable' ? 'open' : 'parked' };
  });
}
