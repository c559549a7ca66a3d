import { stripVTControlCharacters } from 'node:util';
import type { ListItem, Nodes, Paragraph } from 'mdast';
import { BOLD_HEADING, textOf } from '../../markdown/blocks.ts';
import { parseMarkdown } from '../../markdown/parse.ts';
import { labelIn } from './labels.ts';

/** A leaf of a review's tree. Unlike a `Block`, it keeps what tells a finding from its body: numbers and bold leads. */
export interface Passage {
  kind: 'heading' | 'paragraph' | 'item' | 'row' | 'code';
  /** Hard wraps are kept as line breaks, inline code keeps its backticks, and table cells are joined by ` | `. */
  text: string;
  /** The bold words that it opens with. */
  lead: string;
  /** How many lists it stands in. */
  depth: number;
  /** A heading's level. */
  level: number;
  /** The number that the writer gave an item, which markdown itself forgets. */
  number: number | null;
}

type Line = Pick<Passage, 'text' | 'lead'>;

/** A link often has a file's name as its text, and the line only in its address. */
function linkText(text: string, url: string): string {
  if (!/\.\w/.test(text)) return `${text} (${url})`;
  const line = /(?::|#L)(\d+)[\dL:-]*$/.exec(url.slice(-30))?.[1];
  return line && !/:\d/.test(text) ? `${text}:${line}` : text;
}

function inlineText(node: Nodes): string {
  if (node.type === 'inlineCode') return `\`${node.value.replace(/\s+/g, ' ')}\``;
  if (!('children' in node)) return textOf(node);
  const text = node.children.map(inlineText).join(node.type === 'tableRow' ? ' | ' : '');
  return node.type === 'link' ? linkText(text, node.url) : text;
}

function linesIn({ children }: Paragraph): Line[] {
  let line: Line = { text: '', lead: '' };
  const lines = [line];
  for (const child of children) {
    const isBold = child.type === 'strong';
    const [first = '', ...rest] = isBold ? [inlineText(child).replace(/\s+/g, ' ')] : inlineText(child).split('\n');
    if (isBold && line.text.length < 10 && /^(?:\d+[.)、] ?)?$/.test(line.text)) line.lead = first;
    line.text += first;
    for (const text of rest) {
      line = { text, lead: '' };
      lines.push(line);
    }
  }
  return lines;
}

const NUMBERED = /^(\d{1,3})(?:[.)] |[、）])\s*/;
const TAGGED = /^\[(?:ISSUE|P\d)\]/i;

/** Without a blank line before it, markdown runs a label, a tagged line or an item 2 into the paragraph above. */
function standsApart(line: Line, above: Line): boolean {
  const afterStop = /[.:!?。：)`]$/.test(above.text.slice(-1)) || above.text === above.lead;
  if (TAGGED.test(line.text) || (afterStop && (line.lead !== '' || NUMBERED.test(line.text)))) return true;
  return isLabelLine(line) || (isLabelLine(above) && labelIn(above.text)?.rest === '');
}

function isLabelLine({ text }: Line): boolean {
  const label = labelIn(text);
  return label !== null && (label.isLane ? /^[^a-z]/.test(text) : /^[^a-z].*[:：]$/.test(text) && label.rest === '');
}

function paragraphPassages(node: Paragraph, opening: Passage): Passage[] {
  const lines = linesIn(node);
  const passages: Passage[] = [];
  for (const [at, line] of lines.entries()) {
    const [last, above] = [passages.at(-1), lines[at - 1]];
    if (!last || !above) passages.push({ ...opening, ...line });
    else if (!standsApart(line, above)) last.text += `\n${line.text}`;
    else {
      const depth = labelIn(line.text)?.isLane ? 0 : opening.depth;
      passages.push({ ...opening, ...line, kind: 'paragraph', number: null, depth });
    }
  }
  return passages.map(recognised);
}

/** A top-level paragraph may be a heading or an item in all but syntax. */
function recognised(passage: Passage): Passage {
  if (passage.kind !== 'paragraph' || passage.depth > 0) return passage;
  if (passage.lead && passage.text.replace(/[:：]$/, '') === passage.lead.replace(/[:：]$/, '')) {
    return { ...passage, kind: 'heading', level: BOLD_HEADING };
  }
  const [marker, number] = NUMBERED.exec(passage.text) ?? [];
  return marker
    ? { ...passage, kind: 'item', depth: 1, number: Number(number), text: passage.text.slice(marker.length) }
    : passage;
}

export function passagesOf(markdown: string, file: string): Passage[] {
  // A review may be a terminal's log, or pasted with spaces that markdown does not take for spaces.
  const source = stripVTControlCharacters(markdown)
    .replace(/\r\n?/g, '\n')
    .replace(/\p{Zs}/gu, ' ');
  const numberOf = ({ position }: ListItem): number | null => {
    const start = position?.start.offset ?? 0;
    const digits = /^\s*(\d+)/.exec(source.slice(start, start + 12))?.[1];
    return digits ? Number(digits) : null;
  };
  const walk = (node: Nodes, depth: number, item: ListItem | null): Passage[] => {
    const passage = (kind: Passage['kind'], text: string): Passage => ({
      kind,
      text: text.trim(),
      lead: '',
      depth,
      level: 0,
      number: item && numberOf(item),
    });
    switch (node.type) {
      // A quotation is an earlier review, the plan or the summary, and not what this review finds.
      case 'blockquote': {
        const unmarked = source.slice(
          source.lastIndexOf('\n', (node.position?.end.offset ?? 1) - 1) + 1,
          node.position?.end.offset,
        );
        // Markdown runs the next line into it, though, and that may be the verdict.
        return unmarked.includes('>') ? [] : [passage('paragraph', unmarked)];
      }
      case 'yaml':
        return [];
      case 'code':
        return [passage('code', node.value)];
      case 'html':
        return [passage('paragraph', textOf(node).replace(/<[^<>]*>/g, ''))];
      case 'tableRow':
        return [passage('row', inlineText(node))];
      case 'heading':
        if (depth > 0) return [passage(item ? 'item' : 'paragraph', inlineText(node))];
        return headingPassages({ ...passage('heading', inlineText(node)), level: node.depth }, node, source);
      case 'paragraph':
        return paragraphPassages(node, passage(item ? 'item' : 'paragraph', ''));
      case 'listItem':
        return node.children.flatMap((child, at) => walk(child, depth + 1, at === 0 ? node : null));
      default:
        return 'children' in node ? node.children.flatMap((child) => walk(child, depth, null)) : [];
    }
  };
  return walk(parseMarkdown(source, file), 0, null).filter(({ text }) => text !== '');
}

/** A rule drawn straight under a paragraph makes a heading of it, which its writer did not mean. */
function headingPassages(heading: Passage, node: Nodes & { type: 'heading' }, source: string): Passage[] {
  const isUnderlined = !source.startsWith('#', node.position?.start.offset);
  if (!isUnderlined || !/\n|[.。]$/.test(heading.text)) return [heading];
  return paragraphPassages({ type: 'paragraph', children: node.children }, { ...heading, kind: 'paragraph', level: 0 });
}

export function textOfAll(passages: Passage[]): string {
  return passages.flatMap(({ kind, text }) => (kind === 'code' ? [] : text.replaceAll('\n', ' '))).join('\n');
}
