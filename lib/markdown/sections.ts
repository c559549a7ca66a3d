import { type Block, linesOf } from './blocks.ts';

export interface Part {
  name: string;
  heading: Block;
  body: Block[];
}

/** A heading or label as plain lower-case words: no numbering, punctuation or aside in brackets. */
export function wordsOf(label: string): string {
  return label
    .normalize('NFKC')
    .toLowerCase()
    .replace(/(?<=\S)\s*\([^()]*\)\W*$/, '')
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .replace(/^ ?(?:(?:part|section|step) )?(?:\d+ |[ivx]+ )*/, '')
    .trim();
}

/** Each name, with the other headings or labels that mean it, as `wordsOf` gives them. */
export type Spellings = Record<string, string[]>;

function nameOf(label: string, spellings: Spellings): string | undefined {
  if (label.length > 100) return undefined;
  const words = wordsOf(label);
  return Object.keys(spellings).find((name) => wordsOf(name) === words || spellings[name]?.includes(words));
}

/** The known sections. Each runs to the next known heading, or to any heading that is not below its own. */
export function partsOf(blocks: Block[], spellings: Spellings): Part[] {
  const parts: Part[] = [];
  let current: Part | undefined;
  for (const block of blocks) {
    if (block.kind === 'heading' && !block.quoted) {
      const name = nameOf(block.text, spellings);
      if (name) {
        current = { name, heading: block, body: [] };
        parts.push(current);
        continue;
      }
      if (current && block.depth <= current.heading.depth) current = undefined;
    }
    current?.body.push(block);
  }
  return parts;
}

export interface Field {
  value: string;
  line: number;
}

/** `Label: value` lines. A value runs on over wrapped lines and nested bullets, and a bare label takes all that follows. */
export function fieldsOf(blocks: Block[], spellings: Spellings): Map<string, Field> {
  const fields = new Map<string, Field>();
  let open: { field: Field; block: Block; bare: boolean } | undefined;
  for (const block of blocks) {
    if (open && !open.bare && block.depth <= open.block.depth) open = undefined;
    for (const { text, line } of linesOf([block])) {
      const [label = ''] = text.split(/[:：|]/);
      const name = nameOf(label, spellings);
      const value = name ? text.slice(label.length + 1).trim() : text;
      if (name) {
        open = { field: fields.get(name) ?? { value: '', line }, block, bare: value === '' };
        fields.set(name, open.field);
      }
      if (open) open.field.value += open.field.value === '' ? value : `\n${value}`;
    }
  }
  return fields;
}

/** "None", "n/a", "无" and the like: a section that is there only to say that it has nothing. */
export function saysNothing(text: string): boolean {
  const opening = text.normalize('NFKC').replace(/^[^\p{L}\p{N}]+/u, '');
  return /^(?:$|(?:none|nothing|nil|null|false|n\/?a|not (?:applicable|blocked))\b|no\W*$|no (?:\w+ )?(?:block|invariant|finding|lesson|gate)|(?:无|没有|暂无)(?![\p{L}]))/iu.test(
    opening,
  );
}
