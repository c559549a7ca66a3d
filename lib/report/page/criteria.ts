import { withoutRepeats } from '../../loop/rounds/history.ts';
import { type Badge, badge } from '../badges.ts';
import { CRITERION_STATES, rangesIn } from '../content/criteria.ts';
import type { ReportCriterion } from '../content/shape.ts';
import { type Span, spansOf } from './round-spans.ts';

export interface CriterionRow extends ReportCriterion, Badge {
  spans: Span[];
}

/** The criteria in one state, for a plan that has too many to list in order. */
export interface CriterionGroup extends Badge {
  rows: CriterionRow[];
  /** Their ids, with neighbours run together. */
  ranges: string[];
}

export function criterionRows(criteria: ReportCriterion[], rounds: number[]): CriterionRow[] {
  return criteria.map((criterion) => ({
    ...criterion,
    ...badge(criterion.status),
    spans: spansOf(withoutRepeats(criterion.life), rounds),
  }));
}

export function criterionGroups(all: CriterionRow[]): CriterionGroup[] {
  return CRITERION_STATES.map((state) => ({
    ...badge(state),
    rows: all.filter(({ status }) => status === state),
    ranges: rangesIn(all, state),
  })).filter(({ rows }) => rows.length > 0);
}
