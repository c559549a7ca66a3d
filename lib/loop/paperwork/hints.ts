/** A contract or summary for quoting, less the comments with which its scaffold says how to fill it in. */
export function withoutHints(paperwork: string): string {
  return paperwork.replace(/^<!--(?:(?!<!--)[\s\S])*?-->\s*/gm, '').trim();
}
