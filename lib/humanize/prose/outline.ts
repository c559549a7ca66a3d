import { BOLD_HEADING } from '../../markdown/blocks.ts';
import { isField, type Label, labelIn, type Role } from './labels.ts';
import type { Passage } from './passages.ts';
import { isMarked } from './titles.ts';

/** A labelled stretch of a review. Headings that are no labels stay in its body. */
export interface Section {
  /** `opening` is whatever stands under no label. */
  role: Role | 'opening';
  /** The roles of the sections round it. */
  within: Section['role'][];
  /** Whether its text follows the label on one line, as in "Mainline Gap 2: …". */
  inline: boolean;
  body: Passage[];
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
function headingLabel(passage: Passage, open: Open[]): Label | null {
  const label = labelIn(passage.text);
  if (!label || label.isLane) return label;
  const parent = open.findLast(({ rank }) => rank < passage.level)?.section.role ?? 'opening';
  const current = open.at(-1)?.section;
  if (label.rest !== '' && isMarked(passage.text)) return null;
  if (label.role === 'findings')
    return label.rest === '' && !/^(?:problem|issue)\W*$/i.test(passage.text) ? label : null;
  const amongFindings = holdsFindings(parent) || parent === 'review';
  // Below a finding's own heading, or between numbered findings, "Required fix" is a part of that finding.
  const inFinding = current?.body.some(({ kind, level }) => kind === 'heading' && level < passage.level);
  const isBoldPart =
    passage.level === BOLD_HEADING &&
    current &&
    holdsFindings(current.role) &&
    (amongFindings || /[:：]$/.test(passage.text));
  if (isField(passage.text) && ((amongFindings && inFinding) || isBoldPart)) return null;
  return amongFindings && (isMarked(passage.text) || label.rest !== '' || isSentence(passage.text)) ? null : label;
}

function isSentence(heading: string): boolean {
  return /[.。]$/.test(heading) || (/^\d/.test(heading) && heading.split(' ').length > 4);
}

function textLabel(passage: Passage, current: Section): Label | null {
  if (passage.kind === 'code' || passage.kind === 'row' || passage.depth > (passage.kind === 'item' ? 1 : 0))
    return null;
  const label = labelIn(passage.text);
  if (!label) return null;
  // In a list of findings, "2. Queued side issue: …" tags one finding.
  if (label.isLane) return passage.kind === 'item' && label.rest !== '' && holdsFindings(current.role) ? null : label;
  if (passage.kind === 'item' || label.rest !== '' || /[.。]$/.test(passage.text)) return null;
  return isField(passage.text) && (holdsFindings(current.role) || current.role === 'review') ? null : label;
}

/** A heading above all the others names the review, and says nothing of what is under it. */
function titleIn(passages: Passage[]): Passage | undefined {
  const [first, ...others] = passages.filter(({ kind }) => kind === 'heading');
  if (!first || isMarked(first.text) || holdsFindings(labelIn(first.text)?.role ?? 'aside')) return undefined;
  const isAboveAll = others.every(({ level }) => level > first.level);
  return (first.level === 1 || isAboveAll) && /review|round|审查|评审/i.test(first.text) ? first : undefined;
}

export function sectionsOf(passages: Passage[]): Section[] {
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

  const title = titleIn(passages);
  for (const passage of passages.filter((one) => one !== title)) {
    const isHeading = passage.kind === 'heading';
    closeWhile(({ depth }) => depth > 0 && passage.depth < depth + Number(passage.kind === 'item'));
    const label = isHeading ? headingLabel(passage, open) : textLabel(passage, current());
    if (label) {
      const rank = isHeading ? passage.level : PLAIN_LABEL + passage.depth;
      closeWhile((last) => last.rank >= rank || last.section.role === 'opening');
      const inline = label.isLane && label.rest !== '';
      const { body } = begin(label.role, rank, passage.depth, inline);
      if (inline)
        body.push({
          ...passage,
          kind: isHeading && /\p{L}/u.test(label.rest) ? 'heading' : 'paragraph',
          text: label.rest,
          lead: '',
        });
      continue;
    }
    if (isHeading && passage.level < BOLD_HEADING) {
      // Writers put a finding's heading at the level of its section's, too.
      const staysIn = isMarked(passage.text) ? ({ section }: Open) => holdsFindings(section.role) : () => false;
      closeWhile((last) => last.rank >= passage.level && last.section.role !== 'opening' && !staysIn(last));
    }
    current().body.push(passage);
  }
  return sections;
}
