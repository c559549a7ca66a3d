export function sentencesOf(paragraph: string): string[] {
  return paragraph.split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs)\.)\s+|(?<=[。！？])/);
}
