import { anyOf, phrasing, plain, words } from '../../loop/text/phrases.ts';
import type { Verdict } from '../../store/other-tool.ts';
import type { Passage } from './passages.ts';
import { sentencesOf } from './sentences.ts';

export type Progress = 'advanced' | 'stalled' | 'regressed';

const MARKER =
  /^[\s*_`]*(?:(?:[Ff]inal |FINAL )?(?:[Vv]erdict|VERDICT|Decision|Result|结论)[*\s]*[:：][\s*_`]*)?(COMPLETE|STOP)[*_`.。\s]*$/;
const REFUSAL =
  /^\W*(?:(?:final )?(?:verdict|status|recommendation|result|decision)\W+)?(?:not[ _]complete|incomplete|request changes|changes requested|requires more work|needs[ _](?:more )?(?:work|revision)|continue)(?:\W*$|\s[–—-])/i;
const PROGRESS = /mainline progress verdict[*_`\s]*(?:[:：][*_`\s]*|$)(.*)/i;
const TALLY = /^\W*(?:goal alignment summary\W+)?ACs?\s*[:：]\s*(?:\d+|unknown|\?)\s*(?:\/|of)/i;
const CANNOT_WRITE = phrasing(
  `${anyOf('could not, cannot, unable to, failed to, not able to')} (?:directly )?${anyOf('write, save, update, create, persist')} ${words(5)}[^ ]{0,200}?${anyOf('review, result, tracker')}`,
  '无法写入',
);

function linesOf(passages: Passage[]): string[] {
  return passages.flatMap(({ text }) => text.split('\n'));
}

/** Lines that every review has, and that belong to no finding. */
export function isBoilerplate(text: string): boolean {
  const opening = text.slice(0, 300);
  return [MARKER, REFUSAL, TALLY].some((line) => line.test(opening)) || /^\W*mainline progress verdict/i.test(opening);
}

function markerIn(line: string | undefined): Verdict | undefined {
  if (line === undefined || line.length > 300) return undefined;
  const marker = MARKER.exec(line)?.[1];
  if (marker) return marker === 'STOP' ? 'stop' : 'complete';
  return REFUSAL.test(line) ? 'continue' : undefined;
}

/** The marker has a line to itself, last or else first. In a sentence it is only being talked about. */
export function verdictOf(passages: Passage[]): Verdict {
  const postscript = passages.findLastIndex(({ text }) => CANNOT_WRITE.test(plain(text)));
  const lastOf = (some: Passage[]): Verdict | undefined => {
    const lines = linesOf(some.slice(-1));
    const endsWrappedSentence = /\b(?:not|write|emit|output|issue|say|as|is|to|be|of|withholding)$/.test(
      lines.at(-2) ?? '',
    );
    return endsWrappedSentence ? undefined : markerIn(lines.at(-1));
  };
  const beforePostscript = postscript > 0 && postscript >= passages.length - 3 ? passages.slice(0, postscript) : [];
  return lastOf(passages) ?? lastOf(beforePostscript) ?? markerIn(linesOf(passages.slice(0, 1))[0]) ?? 'continue';
}

/** The last one counts. A line that lists the choices has made none. */
export function progressOf(passages: Passage[]): Progress | null {
  const stated = linesOf(passages).flatMap((line, at, lines) => {
    const rest = PROGRESS.exec(line)?.[1];
    if (rest === undefined) return [];
    const choices = (rest || (lines[at + 1] ?? '')).toLowerCase().match(/advanced|stalled|regressed/g);
    return choices?.length === 1 ? (choices as Progress[]) : [];
  });
  return stated.at(-1) ?? null;
}

/** Whether the review shows that it judged the work: by a marker, a progress verdict or a tally in numbers. */
export function givesJudgement(passages: Passage[]): boolean {
  return (
    progressOf(passages) !== null ||
    linesOf(passages).some((line) => markerIn(line) !== undefined || (TALLY.test(line) && /\d/.test(line)))
  );
}

const COULD_NOT = anyOf('could not, cannot, unable to, not able to, failed to');
const NO_REVIEW = phrasing(
  `no (?:code )?review (?:took place|was (?:performed|run|possible|done))`,
  `(?:the|this) (?:code )?review (?:itself )?${anyOf('did not (?:run|start|happen), could not (?:be (?:run|performed|completed|done)|run|start), was not (?:run|performed), (?:is|was) blocked, failed to (?:run|start)')}`,
  `I (?:was |am )?${COULD_NOT} (?:[a-z]+ly )?${anyOf('perform, complete, do, carry out, conduct')} ${words(3)}review`,
  `I (?:was |am )?${COULD_NOT} ${anyOf('read, open, access, inspect, review')} (?:or [a-z]+ )?${anyOf('any(?:thing)?, (?:the |this )(?:required |requested )?(?:repo(?:sitory)?|workspace|files|plan|diff|code|implementation)')}`,
  `(?:every|all|each) ${words(3)}(?:commands?|attempts?|invocations?|reads?|calls?) ${words(8)}fail(?:s|ed)? ${words(4)}(?:sandbox|bwrap|before (?:execut|runn|start)[a-z]+)`,
  `review\`? ${anyOf('(?:sub)?command, tool, cli, binary')} ${words(4)}${anyOf('unavailable, missing, not (?:available|found|installed)')}`,
  '(?:无法|未能)(?:进行|完成|执行)(?:本轮|代码)?(?:审查|评审)|无法读取(?:任何|仓库|工作区)',
);
const TOOL_FAILURE = phrasing(
  anyOf(`command not found, not (?:installed|available|found), usage limit, rate limit, quota, timed out, stream (?:disconnected|error),
    unauthorized, bwrap, sandbox, exit (?:code|status) [1-9]\\d*, ^error`),
);
const UNDER_WAY = phrasing(
  anyOf(
    `I(?: will|'ll) (?:now |then |next |first )?[a-z]+, I(?: am|'m) (?:now |still )?[a-z]+ing, am now [a-z]+ing, let me, ^(?:reading|checking|reviewing|inspecting)`,
  ),
  '我(?:将|会|先|正在)|接下来',
);

/** Why no review took place, in the reviewer's words, where it says so outright. */
export function statedFailure(passages: Passage[]): string | null {
  const sentences = passages.flatMap(({ kind, text }) => (kind === 'code' ? [] : sentencesOf(plain(text))));
  const isHistory = /\b(?:previous|last|earlier|prior|initially|at first|round \d)\b|上一?轮/i;
  const said = sentences.find((sentence) => NO_REVIEW.test(sentence) && !isHistory.test(sentence));
  const tally = linesOf(passages).find((line) => TALLY.test(line));
  if (tally && /^[^|]*(?:unknown|\?)\s*\//i.test(tally)) return said ?? tally;
  // A reviewer that counts criteria as met has read something.
  return tally && /^[^|\d]*[1-9]/.test(tally) ? null : (said ?? null);
}

/** Why a note with no findings and no judgement is no review: a tool's error, or a remark made on the way. */
export function impliedFailure(passages: Passage[]): string | null {
  const text = plain(passages.map((passage) => passage.text).join(' '));
  if (text === '') return 'The file is empty.';
  if (passages.length > 8) return null;
  if (TOOL_FAILURE.test(text)) return 'The file holds only a report of a tool that failed.';
  return UNDER_WAY.test(text) ? 'The file holds only a remark made while the review was under way.' : null;
}
