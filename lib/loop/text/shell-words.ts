/** One word for `sh`, whatever it holds. */
export function quote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

/** A path as a shell word that no program takes for a flag. */
export function quotePath(path: string): string {
  return quote(/^[-+]/.test(path) ? `./${path}` : path);
}
