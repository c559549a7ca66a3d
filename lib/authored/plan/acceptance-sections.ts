import { ancestors, type Entry, topmost } from '../../markdown/outline.ts';
import { itemsOf } from './candidates.ts';
import { isAcceptance, isDefinitionOfDone, isInAside, isTitle, isUnit, namesStage } from './headings.ts';

export interface AcceptanceSections {
  /** Those that speak for the whole plan. */
  whole: Entry[];
  /** Those that speak for one stage, story or task of it. */
  local: Entry[];
  /** Those that come later and deeper than the first, and restate it in someone's notes. */
  restated: Entry[];
}

function isInSeries({ parent }: Entry): boolean {
  const peers = parent?.kind === 'heading' ? (parent.parent?.children ?? []) : [];
  return peers.some(
    (peer) => peer !== parent && peer.children.some(isAcceptance) && !isInAside(peer.children[0] ?? peer),
  );
}

function isLocal(section: Entry): boolean {
  const isPart = (outer: Entry): boolean => isUnit(outer, 'requirement', 'task', 'step', 'stage') && !isTitle(outer);
  return namesStage(section) || ancestors(section).some(isPart) || isInSeries(section);
}

export function acceptanceSections(document: Entry): AcceptanceSections {
  const sections = topmost(document, isAcceptance).filter((one) => !isInAside(one) && itemsOf(one).length > 0);
  const local = sections.filter(isLocal);
  const general = sections.filter((section) => !local.includes(section));
  // A definition of done beside acceptance criteria is the team's boilerplate.
  const stated = general.every(isDefinitionOfDone) ? general : general.filter((one) => !isDefinitionOfDone(one));
  const [first] = stated;
  const restated = stated.filter((section) => first && ancestors(section).length > ancestors(first).length);
  return { local, restated, whole: stated.filter((section) => !restated.includes(section)) };
}
