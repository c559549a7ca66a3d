export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}

export function idsOf(items: { id: string }[]): string[] {
  return items.map(({ id }) => id);
}
