import { BOLD_HEADING } from '../../markdown/blocks.ts';
import { isField, type Label, labelIn, type Role } from './labels.ts';
import type { Piece } from './pieces.ts';
import { isMarked } from './titles.ts';

/** A labelled stretch of a review. Headings that are no labels stay in its body. */
export interface Section {
  /** `opening` is whatever stands under no label. */
  role: Role | 'opening';
  /** The roles of the sections round it. */
  within: Section['role'][];
  /** Whether its text follows the label on one line, as in "Mainline Gap 2: …". */
  inline: boolean;
  body: Piece[];
}

interface Open {
  section: Section;
  /** A heading's level, or lower still for a label in plain text or in a list. */
  rank: number;
  depth: number;
}

const PLAIN_LABEL = BOLD_HEADING + 1;

export function holdsFindings(role: Section['role']): boolean {
  return role === 'mainline' || role === 'blocking' || role === 'findings';
}

/** A heading such as "Validation accepts empty names" is a finding wherever findings are expected. */
function headingLabel(piece: Piece, open: Open[]): Label | null {
  const label = labelIn(piece.text);
  if (!label || label.isLane) return label;
  const parent = open.findLast(({ rank }) => rank < piece.level)?.section.role ?? 'opening';
  const current = open.at(-1)?.section;
  if (label.rest !== '' && isMarked(piece.text)) return null;
  if (label.role === 'findings') return label.rest === '' && !/^(?:problem|issue)\W*$/i.test(piece.text) ? label : null;
  const amongFindings = holdsFindings(parent) || parent === 'review';
  // Below a finding's own heading, or between numbered findings, "Required fix" is a part of that finding.
  const inFinding = current?.body.some(({ kind, level }) => kind === 'heading' && level < piece.level);
  const isBoldPart =
    piece.level === BOLD_HEADING &&
    current &&
    holdsFindings(current.role) &&
    (amongFindings || /[:：]$/.test(piece.text));
  if (isField(piece.text) && ((amongFindings && inFinding) || isBoldPart)) return null;
  return amongFindings && (isMarked(piece.text) || label.rest !== '' || isSentence(piece.text)) ? null : label;
}

function isSentence(heading: string): boolean {
  return /[.。]$/.test(heading) || (/^\d/.test(heading) && heading.split(' ').length > 4);
}

function textLabel(piece: Piece, current: Section): Label | null {
  if (piece.kind === 'code' || piece.kind === 'row' || piece.depth > (piece.kind === 'item' ? 1 : 0)) return null;
  const label = labelIn(piece.text);
  if (!label) return null;
  // In a list of findings, "2. Queued side issue: …" tags one finding.
  if (label.isLane) return piece.kind === 'item' && label.rest !== '' && holdsFindings(current.role) ? null : label;
  if (piece.kind === 'item' || label.rest !== '' || /[.。]$/.test(piece.text)) return null;
  return isField(piece.text) && (holdsFindings(current.role) || current.role === 'review') ? null : label;
}

/** A heading above all the others names the review, and says nothing of what is under it. */
function titleIn(pieces: Piece[]): Piece | undefined {
  const [first, ...others] = pieces.filter(({ kind }) => kind === 'heading');
  if (!first || isMarked(first.text) || holdsFindings(labelIn(first.text)?.role ?? 'aside')) return undefined;
  const isAboveAll = others.every(({ level }) => level > first.level);
  return (first.level === 1 || isAboveAll) && /review|round|审查|评审/i.test(first.text) ? first : undefined;
}

export function sectionsOf(pieces: Piece[]): Section[] {
  const sections: Section[] = [];
  const open: Open[] = [];
  const begin = (role: Section['role'], rank: number, depth = 0, inline = false): Section => {
    const section = { role, within: open.map((outer) => outer.section.role), inline, body: [] };
    sections.push(section);
    open.push({ section, rank, depth });
    return section;
  };
  const closeWhile = (ends: (last: Open) => boolean): void => {
    open.length = open.findLastIndex((one) => !ends(one)) + 1;
  };
  const current = (): Section => open.at(-1)?.section ?? begin('opening', PLAIN_LABEL);

  const title = titleIn(pieces);
  for (const piece of pieces.filter((one) => one !== title)) {
    const isHeading = piece.kind === 'heading';
    closeWhile(({ depth }) => depth > 0 && piece.depth < depth + Number(piece.kind === 'item'));
    const label = isHeading ? headingLabel(piece, open) : textLabel(piece, current());
    if (label) {
      const rank = isHeading ? piece.level : PLAIN_LABEL + piece.depth;
      closeWhile((last) => last.rank >= rank || last.section.role === 'opening');
      const inline = label.isLane && label.rest !== '';
      const { body } = begin(label.role, rank, piece.depth, inline);
      if (inline)
        body.push({
          ...piece,
          kind: isHeading && /\p{L}/u.test(label.rest) ? 'heading' : 'paragraph',
          text: label.rest,
          lead: '',
        });
      continue;
    }
    if (isHeading && piece.level < BOLD_HEADING) {
      // Writers put a finding's heading at the level of its section's, too.
      const staysIn = isMarked(piece.text) ? ({ section }: Open) => holdsFindings(section.role) : () => false;
      closeWhile((last) => last.rank >= piece.level && last.section.role !== 'opening' && !staysIn(last));
    }
    current().body.push(piece);
  }
  return sections;
}
