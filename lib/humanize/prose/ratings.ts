import type { CriterionStatus } from '../../../schemas/review.ts';
import { leadingId } from '../../loop/plan/criteria.ts';
import { phrasing } from '../../loop/text/phrases.ts';
import { type Passage, textOfAll } from './passages.ts';

/** What a review says of one criterion, in a table row, a list item or under a heading. */
export interface Rating {
  id: string;
  status: CriterionStatus;
  /** The reason that it gives. */
  evidence: string;
  /** Whether it is short only because its turn has not come. */
  notBegun: boolean;
}

const NOT_BEGUN = phrasing('not (?:yet )?(?:started|begun)|未开始');
/** The first match decides. A deferred or moot criterion is no rating either way. */
const STATES: [CriterionStatus | null, RegExp][] = [
  ['partial', phrasing('^(?:partial(?:ly)?|partly|mostly|in progress|部分)')],
  [
    'unmet',
    phrasing('^(?:not[ _](?:yet )?[a-z]+|unmet|fail(?:ed|s|ing)?|blocked|missing|incomplete|pending|waiting|未)'),
  ],
  [null, phrasing('^(?:deferred|moot|n/a|waived)')],
  ['met', phrasing('^(?:(?:fully )?met|pass(?:ed|es)?|done|complete|satisfied|verified|已完成|已满足|通过|满足)')],
];

function stateIn(field: string): CriterionStatus | null | undefined {
  const state = field.replace(/^(?:status|状态)\s*[:：]/i, '').replace(/^[^\p{L}]+/u, '');
  return STATES.find(([, pattern]) => pattern.test(state))?.[0];
}

function ratingAt(passages: Passage[], at: number): Rating[] {
  const passage = passages[at];
  const lead = passage && passage.kind !== 'code' ? leadingId(passage.text) : null;
  if (!passage || !lead?.id.startsWith('AC')) return [];
  const below = passage.kind === 'heading' ? passages.slice(at + 1, at + 30) : [];
  const end = below.findIndex(({ kind }) => kind === 'heading');
  const body = end < 0 ? below : below.slice(0, end);
  const fields = [...lead.rest.split(/ \| |[:：] ?| [–—-] /).slice(0, 8), ...body.slice(0, 1).map(({ text }) => text)];
  const stated = fields.findIndex((field) => stateIn(field) !== undefined);
  const status = stateIn(fields[stated] ?? '');
  if (!status) return [];
  const crosses = body.filter(({ text }) => /^[❌✗✘]/.test(text));
  const reasons = fields.slice(stated + 1).filter((field) => /\p{L}/u.test(field));
  const evidence =
    body.length > 0
      ? textOfAll(crosses.length > 0 ? crosses : body.slice(1))
      : (passage.kind === 'row' ? reasons.reverse() : reasons).join('\n');
  return [{ id: lead.id, status, evidence: evidence || lead.rest, notBegun: NOT_BEGUN.test(fields[stated] ?? '') }];
}

/** The first rating of each criterion. */
export function ratingsIn(passages: Passage[]): Rating[] {
  const ratings = new Map<string, Rating>();
  for (const rating of passages.flatMap((_, at) => ratingAt(passages, at))) {
    if (!ratings.has(rating.id)) ratings.set(rating.id, rating);
  }
  return [...ratings.values()];
}
