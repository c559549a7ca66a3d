import type { Severity } from '../../../schemas/review.ts';
import { anyOf } from '../../loop/text/phrases.ts';
import type { Passage } from './passages.ts';
import { sentencesOf } from './sentences.ts';

const LEVEL = anyOf(
  'blocker, blocking, critical, high, medium, major, moderate, low, P\\d, mainline, must-fix, 严重, 高, 中, 低',
);
const STOP = String.raw`\s*(?:[:：.)]|[–—-] )\s*`;
/** What may stand before a title: `[P1]`, `HIGH 2.`, `High:`, `M1.`, `Finding 3 -`, `Mainline Gap:`. */
const MARK = new RegExp(
  `^${anyOf(String.raw`\[(?:${LEVEL}|ISSUE)?\]\s*(?:[:–—-] )?, \(${LEVEL}\)\s*, ${LEVEL}(?: severity)?(?: ?#?\d+)?${STOP},
    (?:(?:mainline|blocking)(?: side)? )?(?:finding|gap|issue|问题) ?#?\d+${STOP}, (?:mainline|blocking)(?: side)? (?:gap|issue)${STOP},
    (?!AC)[A-Z][A-Z]?-?\d\d?${STOP}(?!\d)`)}`,
  'i',
);
const NUMBER = /^\d{1,3}[.)、]\s*(?!\d)/;

/** Whether a line opens with a severity or an id, as only a finding does. */
export function isMarked(line: string): boolean {
  return MARK.test(line.replace(NUMBER, ''));
}

export function withoutMarks(line: string): string {
  return line.replace(NUMBER, '').replace(MARK, '').replace(MARK, '').trim();
}

/** The bold lead, the heading, or else the first sentence. */
export function titleOf({ kind, lead, text }: Passage): string {
  const bold = withoutMarks(lead).replace(/[:：]$/, '');
  if (bold.split(' ').length > 2 || /\p{sc=Han}{4}/u.test(bold)) return bold;
  const [first = '', ...wrapped] = withoutMarks(text).split('\n');
  // A new line that opens a sentence ends the title. Any other is a hard wrap.
  const end = wrapped.findIndex((line) => /^(?:[A-Z][a-z]* |AC-\d+, |`[^`]*[/:][^`]*`|\w+:)/.test(line));
  const title = [first, ...wrapped.slice(0, end < 0 ? undefined : end)].join(' ');
  return kind === 'heading' ? title : (sentencesOf(title)[0] ?? '');
}

/** Humanize holds a round for a finding of any priority, so none is minor. */
export function severityOf(line: string): Severity {
  return /^\W{0,3}(?:\d+\W+)?(?:blocker|critical|P0|严重)(?![a-z])/i.test(line) ? 'critical' : 'major';
}
