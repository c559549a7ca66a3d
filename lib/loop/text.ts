/** Drops what a terminal would act on or reorder: escapes, other controls and direction overrides. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '');
}

/** Text as a keyboard would have typed it: pasting brings no-break spaces, which markdown and YAML take for letters. */
export function asTyped(text: string): string {
  return text.replace(/[\u00a0\u202f]/g, ' ').replace(/\r\n?/g, '\n');
}

export function oneLine(text: string, limit = Number.POSITIVE_INFINITY): string {
  const line = printable(text.replace(/\s+/g, ' ')).trim();
  return line.length > limit ? `${line.slice(0, limit - 1).trimEnd()}…` : line;
}

/** The first few items, and a count of the rest. */
export function listed(items: readonly string[], limit = 10): string {
  const rest = items.length - limit;
  return items.slice(0, limit).join(', ') + (rest > 0 ? ` and ${rest} more` : '');
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function short(commit: string): string {
  return commit.slice(0, 8);
}

/** One word for `sh`, whatever it holds. */
export function quote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

/** A path as a shell word that no program takes for a flag. */
export function quotePath(path: string): string {
  return quote(/^[-+]/.test(path) ? `./${path}` : path);
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)];
}
