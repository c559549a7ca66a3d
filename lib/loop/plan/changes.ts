import type { Criterion } from '../../../schemas/plan.ts';

export interface CriterionChange {
  id: string;
  kind: 'added' | 'changed' | 'removed';
  before: string | null;
  after: string | null;
}

/** How an amendment changes the criteria. One that only moves is no change, though the tool may number it anew. */
export function criteriaChanges(before: Criterion[], after: Criterion[]): CriterionChange[] {
  const lackedBy = (others: Criterion[]) => (one: Criterion) => !others.some(({ text }) => text === one.text);
  const [gone, come] = [before.filter(lackedBy(after)), after.filter(lackedBy(before))];
  const fresh = come.map(({ id, text }): CriterionChange => {
    const old = gone.find((other) => other.id === id);
    return { id, kind: old ? 'changed' : 'added', before: old?.text ?? null, after: text };
  });
  const removed = gone.filter(({ id }) => !come.some((other) => other.id === id));
  return [
    ...fresh,
    ...removed.map(({ id, text }): CriterionChange => ({ id, kind: 'removed', before: text, after: null })),
  ];
}
