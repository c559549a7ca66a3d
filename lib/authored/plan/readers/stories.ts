import type { Entry } from '../../../markdown/outline.ts';
import { acceptanceSections } from '../acceptance-sections.ts';
import { type Candidate, isMost, withAcceptance } from '../candidates.ts';
import { isAcceptance, isNumbered, isUnit, namesStage } from '../headings.ts';
import { withOwnIds } from '../own-ids.ts';

/** Headings in a series, each with acceptance criteria of its own: user stories, features, tickets. */
export function readStories(document: Entry): Candidate[] {
  const holders = new Set(acceptanceSections(document).local.flatMap(({ parent }) => parent ?? []));
  const areOtherUnits = [...holders].some((holder) => namesStage(holder) || isUnit(holder, 'task', 'step'));
  if (holders.size < 2 || areOtherUnits) return [];
  // A story that lacks criteria still counts, where it is numbered as the others are.
  const patternOf = ({ text }: Entry): string | undefined => /^\D{0,20}(?=\d)/.exec(text)?.[0];
  const patterns = new Set([...holders].map(patternOf).filter((pattern) => pattern !== undefined));
  const stories = [...new Set([...holders].map(({ parent }) => parent))].flatMap((group) => {
    const peers = group?.children.filter((peer) => peer.kind === 'heading' && !isAcceptance(peer)) ?? [];
    const isSeries = isMost(peers, (peer) => holders.has(peer) || !isNumbered(peer));
    return peers.filter((peer) => holders.has(peer) || (isSeries && patterns.has(patternOf(peer) ?? '?')));
  });
  return withOwnIds(stories, withAcceptance);
}
