import { plain } from '../../loop/text/phrases.ts';
import type { Verdict } from '../../store/other-tool.ts';
import { reportsNothing } from './complaints.ts';
import { findingsIn, MAX_FINDINGS, type ProseFinding } from './findings.ts';
import { holdsFindings, type Section, sectionsOf } from './outline.ts';
import { type Passage, passagesOf } from './passages.ts';
import { type Rating, ratingsIn } from './ratings.ts';
import { sentencesOf } from './sentences.ts';
import { titleOf } from './titles.ts';
import { givesJudgement, impliedFailure, type Progress, progressOf, statedFailure, verdictOf } from './verdict.ts';

export interface ProseReview {
  verdict: Verdict;
  progress: Progress | null;
  /** The distinct unresolved blockers. */
  findings: ProseFinding[];
  ratings: Rating[];
  /** Every sentence that is neither about a queued item nor fenced. */
  sentences: string[];
  /** Whether it is from the code-review phase, in which summary N answers review N. */
  isCodeReview: boolean;
  /** Why no review took place. */
  failure: string | null;
  /** Why the reader cannot tell what the review found. */
  unread: string | null;
}

/** A reviewer that cannot write its file may print all of it in one fence. */
function unwrapped(passages: Passage[], file: string): Passage[] {
  const holdsReview = ({ kind, text }: Passage): boolean =>
    kind === 'code' && /^(?:#+ |\*\*).{0,20}(?:mainline gaps|findings)/im.test(text);
  const fence = passages.some(({ kind }) => kind === 'heading') ? undefined : passages.find(holdsReview);
  return fence ? passagesOf(fence.text, file) : passages;
}

function sentencesIn(sections: Section[]): string[] {
  return sections
    .filter(({ role, within }) => role !== 'queued' && !within.includes('queued'))
    .flatMap(({ body }) => body)
    .flatMap(({ kind, text }) => (kind === 'code' ? [] : sentencesOf(plain(text))));
}

function saysThereAreNone(sections: Section[]): boolean {
  const lists = sections.filter(({ role, body }) => holdsFindings(role) && body.length > 0);
  return lists.length > 0 && lists.every(({ body }) => body.some((passage) => reportsNothing(titleOf(passage))));
}

/** Reads a review that was written for people. Text past the limits of markdown is refused. */
export function readReview(markdown: string, file: string): ProseReview {
  const passages = unwrapped(passagesOf(markdown, file), file);
  const sections = sectionsOf(passages);
  const ratings = ratingsIn(passages);
  const review: ProseReview = {
    verdict: verdictOf(passages),
    progress: progressOf(passages),
    findings: [],
    ratings,
    sentences: sentencesIn(sections),
    isCodeReview:
      /^\[P?\d?\]/.test(passages[0]?.text ?? '') ||
      passages.some(({ text }) => /^(?:full )?review comments?:/im.test(text)),
    failure: null,
    unread: null,
  };
  if (review.verdict === 'complete') return review;

  const findings = findingsIn(passages, sections, ratings);
  // A reviewer that cites a line, or rates a criterion met, has read something.
  const citesCode =
    findings.some(
      ({ title, detail, fix_paths }) => fix_paths.length > 0 && /\w(?::|#L)\d/.test(`${title} ${detail}`),
    ) || ratings.some(({ status }) => status === 'met');
  const isBareNote = !givesJudgement(passages) && !citesCode && sections.every(({ role }) => role === 'opening');
  const failure =
    (citesCode ? null : statedFailure(passages)) ??
    (isBareNote && findings.length < 2 ? impliedFailure(passages) : null);
  if (failure) return { ...review, failure };
  if (findings.length > MAX_FINDINGS) return { ...review, unread: `It lists more than ${MAX_FINDINGS} findings.` };
  if (findings.length > 0 || saysThereAreNone(sections)) return { ...review, findings };
  return { ...review, unread: 'It does not accept the work, and no finding could be made out in it.' };
}
