import { stripVTControlCharacters } from 'node:util';
import type { Root } from 'mdast';
import { gfmTableFromMarkdown } from 'mdast-util-gfm-table';
import { gfmTable } from 'micromark-extension-gfm-table';
import remarkFrontmatter from 'remark-frontmatter';
import remarkParse from 'remark-parse';
import { unified } from 'unified';
import { asTyped, printable } from '../loop/text/printable.ts';
import { checkLimits } from './limits.ts';

const plain = unified().use(remarkParse).use(remarkFrontmatter);
// Tables alone: the whole of remark-gfm overflows the stack on deep nesting.
const withTables = plain()
  .data('micromarkExtensions', [gfmTable()])
  .data('fromMarkdownExtensions', [gfmTableFromMarkdown()]);

export function parseMarkdown(text: string, file: string): Root {
  // A colour code pasted from a terminal would hide the bullet or heading after it.
  const typed = printable(stripVTControlCharacters(asTyped(text)));
  checkLimits(typed, file);
  // The table extension tries every line, which costs a fifth of the parse.
  return (typed.includes('|') ? withTables : plain).parse(typed);
}
