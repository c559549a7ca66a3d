import type { Root } from 'mdast';
import { gfmTableFromMarkdown } from 'mdast-util-gfm-table';
import { gfmTable } from 'micromark-extension-gfm-table';
import remarkFrontmatter from 'remark-frontmatter';
import remarkParse from 'remark-parse';
import { unified } from 'unified';
import { asTyped } from '../loop/text.ts';
import { checkLimits } from './limits.ts';

// Tables alone: the whole of remark-gfm overflows the stack on deep nesting.
const parser = unified()
  .data('micromarkExtensions', [gfmTable()])
  .data('fromMarkdownExtensions', [gfmTableFromMarkdown()])
  .use(remarkParse)
  .use(remarkFrontmatter);

export function parseMarkdown(text: string, file: string): Root {
  const typed = asTyped(text);
  checkLimits(typed, file);
  return parser.parse(typed);
}
