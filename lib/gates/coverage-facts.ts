import type { Receipt } from '../../schemas/receipt.ts';
import { changesBetween } from '../git/content.ts';
import type { OwnChange } from '../git/own-change.ts';
import type { Repo } from '../git/repo.ts';
import { unique } from '../loop/lists.ts';
import type { CoverageFacts } from '../loop/push/coverage.ts';
import { receiptsAbout } from '../store/receipts.ts';

/** What tells whether receipts cover a commit: those given, and those that it holds. */
export async function readCoverageFacts(
  repo: Repo,
  commit: string,
  { own, content, otherBases }: { own: OwnChange; content: string; otherBases: (string | null)[] },
  known: Receipt[] = [],
): Promise<CoverageFacts> {
  const bases = unique(otherBases.flatMap((base) => (base === null || base === own.meeting ? [] : base)));
  const fromOtherBases = await Promise.all(bases.map((base) => changesBetween(repo, base, commit)));
  const committed = await receiptsAbout(repo, commit, content, [own.changes, ...fromOtherBases].flat());
  const isNew = ({ session }: Receipt): boolean => !known.some((receipt) => receipt.session === session);
  return { content, own: own.changes, fromOtherBases, receipts: [...known, ...committed.filter(isNew)] };
}
