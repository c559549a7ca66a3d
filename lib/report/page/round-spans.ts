import type { Change } from '../../loop/rounds/history.ts';
import { type Badge, badge, type State } from '../badges.ts';

const MOST_TICKS = 10;

/** A stretch of a track that has one column for each round. Columns count from 1, and `end` is exclusive. */
export interface Span extends Badge {
  start: number;
  end: number;
}

export function isClosing(state: State): boolean {
  return ['fixed', 'withdrawn', 'waived', 'dropped'].includes(state);
}

/** Where changes share a round the last one shows. One that came after the last round has no column yet. */
export function spansOf(life: Change<State>[], rounds: number[]): Span[] {
  const starts = life.map((change) => 1 + rounds.filter((round) => round < (change.round ?? 0)).length);
  const edge = rounds.length + 1;
  return life.flatMap(({ state }, at) => {
    const [start = edge, next = edge] = starts.slice(at, at + 2);
    return start < next ? { ...badge(state), start, end: isClosing(state) ? start + 1 : next } : [];
  });
}

/** Round numbers to print above the tracks: few enough to fit a phone. */
export function ticksOf(rounds: number[]): { round: number; start: number }[] {
  const needed = Math.ceil(rounds.length / MOST_TICKS);
  const step = needed <= 2 ? needed : Math.ceil(needed / 5) * 5;
  return rounds.flatMap((round, at) => (at % step === 0 ? { round, start: at + 1 } : []));
}
