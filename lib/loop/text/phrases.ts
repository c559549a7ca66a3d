/** A group that matches any of the comma-separated phrases, each of which is a regular expression. */
export function anyOf(phrases: string): string {
  return `(?:${phrases.split(/,\s+/).join('|')})`;
}

/** Up to `count` words of any kind, each with its space. */
export function words(count: number): string {
  return `(?:[^ ,;:]{1,40} ){0,${count}}?`;
}

/** One pattern for several ways of putting a thing. Each starts and ends at the edge of a Latin word. */
export function phrasing(...ways: string[]): RegExp {
  return new RegExp(`(?:(?<![a-z])|(?![a-z]))(?:${ways.join('|')})(?:(?<![a-z])|(?![a-z]))`, 'i');
}

/** Text as the patterns expect it: on one line, with plain apostrophes, and "cannot" and "not" spelt out. */
export function plain(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .replaceAll('’', "'")
    .replace(/\bcan(?:'t| not)\b/gi, 'cannot')
    .replace(/n't\b/gi, ' not')
    .trim();
}
