import type { Change, Receipt } from '../../../schemas/receipt.ts';
import { setAsideAccepted, whollyAccepted } from '../branch/accepted.ts';
import { differingPaths } from './changes.ts';

export interface Coverage {
  receipt: Receipt;
  /** `exact`: the same content. `rebased`: the same change, on a base that the remote has. */
  match: 'exact' | 'rebased';
}

export interface CoverageFacts {
  /** The digest of the commit's content. */
  content: string;
  /** Its own change. */
  own: Change[];
  /** Its change from each other commit that it stands on and the remote has. */
  fromOtherBases: Change[][];
  /** Newest first. */
  receipts: Receipt[];
}

export function exactReceipt({ content, receipts }: Pick<CoverageFacts, 'content' | 'receipts'>): Receipt | null {
  return receipts.find((receipt) => receipt.content === content) ?? null;
}

/** The receipt that covers a commit. `rebased` says whether the same change on another base counts. */
export function findCoverage(facts: CoverageFacts, rebased: boolean): Coverage | null {
  const exact = exactReceipt(facts);
  if (exact) return { receipt: exact, match: 'exact' };
  const changes = rebased ? [facts.own, ...facts.fromOtherBases] : [];
  const [receipt] = changes.flatMap((change) => whollyAccepted(change, facts.receipts) ?? []);
  return receipt ? { receipt, match: 'rebased' } : null;
}

/** The paths in which a commit departs from a receipt, not counting what the target or other accepted work brought. */
export function departures({ own, fromOtherBases, receipts }: CoverageFacts, receipt: Receipt): string[] {
  const others = receipts.filter(({ branch }) => branch !== receipt.branch);
  const readings = [own, ...fromOtherBases].flatMap((change) => [
    setAsideAccepted(change, [receipt, ...others]).rest.map(({ path }) => path),
    differingPaths(receipt.files, setAsideAccepted(change, others).rest),
    differingPaths(receipt.files, change),
  ]);
  return readings.filter(({ length }) => length > 0).sort((one, other) => one.length - other.length)[0] ?? [];
}
