import type { Severity } from '../../../schemas/review.ts';
import { type Described, pathsIn } from '../../loop/findings/similarity.ts';
import { unique } from '../../loop/lists.ts';
import { idsIn } from '../../loop/plan/criteria.ts';
import { oneLine } from '../../loop/text/printable.ts';
import { isCauseOf } from '../reach/obstacles.ts';
import { restates } from '../repeats.ts';
import { complains, isPraise, refersBack, reportsNothing, saysStillOpen, setsAside } from './complaints.ts';
import { type Entry, entriesOf } from './entries.ts';
import { isField } from './labels.ts';
import { holdsFindings, type Section } from './outline.ts';
import { type Passage, textOfAll } from './passages.ts';
import type { Rating } from './ratings.ts';
import { sentencesOf } from './sentences.ts';
import { isMarked, severityOf, titleOf, withoutMarks } from './titles.ts';

export interface ProseFinding extends Described {
  severity: Severity;
}

/** More than this in one list is a log or a dump, and comparing them all would take too long. */
export const MAX_FINDINGS = 100;
const MAX_DETAIL = 8000;
const TAG = /^\[(?:P\d|ISSUE)?\](?! to )/;

/** Reviewers cite these as the source of a demand in nearly every finding, so they identify none. */
const PAPERWORK = /(?:^|\/)(?:\.humanize\/|goal-tracker\.md$|round-\d+-[\w-]+\.md$|[\w-]*plan[\w-]*\.md$)/i;

export function criteriaIn(text: string): string[] {
  return idsIn(text).filter((id) => id.startsWith('AC'));
}

function described(title: string, text: string, severity: Severity = 'major'): ProseFinding {
  const detail = text.slice(0, MAX_DETAIL);
  return {
    title: oneLine(title, 300) || oneLine(detail, 300),
    detail,
    severity,
    criterion: criteriaIn(`${title}\n${detail}`)[0] ?? null,
    fix_paths: unique(pathsIn(`${title}\n${detail}`)).filter((path) => !PAPERWORK.test(path)),
  };
}

function findingOf({ head, body, shape }: Entry): ProseFinding {
  const text = withoutMarks(textOfAll([head, ...body]));
  const title =
    shape === 'row'
      ? head.text.split(' | ').reduce((one, other) => (one.split(' ').length > 3 ? one : other))
      : titleOf(head);
  const isPreamble = reportsNothing(title) || (shape === 'prose' && isPraise(title, ''));
  const real = isPreamble ? sentencesOf(text).find(saysStillOpen) : undefined;
  if (real) return described(real, text);
  return described(
    title,
    text.startsWith(title) ? text.slice(title.length).replace(/^[\s:：]+/, '') : text,
    severityOf(head.text),
  );
}

function isUnresolved(entry: Entry, { title, detail }: ProseFinding): boolean {
  if (reportsNothing(title) || isPraise(title, detail) || setsAside(entry.head.text, detail)) return false;
  return !entry.afterNone || (entry.shape === 'prose' ? saysStillOpen(`${title} ${detail}`) : complains(title));
}

interface Listed {
  entry: Entry;
  finding: ProseFinding;
}

function listedIn(sections: Section[]): Listed[] {
  return sections
    .flatMap(({ body }) => entriesOf(body))
    .map((entry) => ({ entry, finding: findingOf(entry) }))
    .filter(({ entry, finding }) => isUnresolved(entry, finding))
    .slice(0, MAX_FINDINGS + 1);
}

/** Adds those of `later` that are not one of `earlier` over again. What a second telling adds is kept. */
function merged(earlier: Listed[], later: Listed[]): Listed[] {
  if (earlier.length === 0) return later;
  const all = [...earlier];
  for (const listed of later) {
    const { title, detail } = listed.finding;
    const at = earlier.findIndex(
      ({ finding }) => restates(finding, listed.finding) || isCauseOf(finding, listed.finding),
    );
    const known = all[at];
    if (known) {
      const fuller = `${known.finding.detail}\n${title}\n${detail}`.slice(0, MAX_DETAIL);
      all[at] = { ...known, finding: { ...known.finding, detail: fuller } };
    } else if (!isRemark(listed)) all.push(listed);
  }
  return all.slice(0, MAX_FINDINGS + 1);
}

/** "None separate from the gap above", and the like. */
function isRemark({ entry, finding: { title, detail } }: Listed): boolean {
  return (entry.afterNone && entry.shape === 'prose') || refersBack(detail.length < 300 ? `${title} ${detail}` : title);
}

/** A lane is often given twice: in full, and again in a drift audit or as action items. The full one counts. */
function lane(sections: Section[], role: Section['role']): Listed[] {
  const all = sections.filter((section) => section.role === role && !section.within.includes('history'));
  const isEcho = ({ within }: Section): boolean => within.includes('steps') || within.at(-1) === 'aside';
  const [full, echoes] = [all.filter((section) => !isEcho(section)), all.filter(isEcho)];
  const versions = (some: Section[]): Listed[][] => [
    ...some.filter(({ inline }) => !inline).map((section) => listedIn([section])),
    listedIn(some.filter(({ inline }) => inline)),
  ];
  const hasOtherList = sections.some((section) => section.role === 'findings' && listedIn([section]).length > 0);
  const candidates = full.length > 0 || hasOtherList ? versions(full) : versions(echoes);
  return candidates.find((listed) => listed.length > 0) ?? [];
}

/** Findings under a heading of their own, and marked or numbered complaints in a general review section. */
function general(sections: Section[]): Listed[] {
  const current = sections.filter(
    ({ within }) => !within.some((role) => ['history', 'queued', 'steps'].includes(role)),
  );
  const titled = current.filter(({ role, within }) => role === 'findings' && within.at(-1) !== 'aside');
  const listed = titled.slice(0, MAX_FINDINGS).reduce<Listed[]>((all, one) => merged(all, listedIn([one])), []);
  if (listed.length > 0) return listed;
  return listedIn(current.filter(({ role }) => role === 'review' || role === 'opening')).filter(({ entry }) =>
    isMarked(entry.head.text),
  );
}

function fromSections(sections: Section[]): Listed[] {
  const [mainline, blocking] = [lane(sections, 'mainline'), lane(sections, 'blocking')];
  const queued = sections.filter(({ role }) => role === 'queued').flatMap(({ body }) => entriesOf(body));
  const setAside = queued
    .slice(0, MAX_FINDINGS)
    .map(findingOf)
    .filter(({ title }) => !reportsNothing(title));
  const listed = general(sections).filter(({ finding }) => !setAside.some((other) => restates(finding, other)));
  if (mainline.length === 0) return merged(listed, blocking);
  // With both, the lanes sort the same findings again, in fewer words. They may also run several together.
  const lanes = merged(mainline, blocking);
  const isSummary = lanes.some(({ entry }) => entry.shape === 'prose' || refersBack(entry.head.text));
  const explainsMore = listed.length > lanes.length && (isSummary || setAside.length === 0);
  return listed.length === lanes.length || explainsMore ? listed : lanes;
}

/** A heading that is no label may still head a numbered list of findings. */
function withoutTopics(section: Section): Section {
  const isTopic = ({ kind, text }: Passage): boolean =>
    kind === 'heading' && !isMarked(text) && !/^\d/.test(text) && !isField(text);
  const isNumbered = section.body.some((passage, at) => isTopic(passage) && section.body[at + 1]?.number === 1);
  return isNumbered ? { ...section, body: section.body.filter((passage) => !isTopic(passage)) } : section;
}

/** A list under no label, or under one that promises no findings, counts if it reads as complaints. */
function fromLooseLists(sections: Section[]): Listed[] {
  const isRating = ({ shape, head }: Entry): boolean => shape !== 'numbered' && /^AC-?\d/i.test(head.text);
  return sections
    .filter(({ role, within }) => ['opening', 'review', 'findings'].includes(role) && !within.includes('history'))
    .flatMap((section) => {
      const list = listedIn([withoutTopics(section)]).filter(
        ({ entry }) => entry.shape !== 'prose' && !isRating(entry),
      );
      const complaints = list.filter(({ finding }) => complains(`${finding.title} ${finding.detail}`));
      if (list[0]?.entry.shape === 'numbered') return complaints.length > 0 ? list : [];
      return complaints.length * 2 > list.length ? complaints : [];
    });
}

/** `[P1] title — path:4-9` bullets and `[ISSUE]` lines. A code review prints each of its findings twice. */
function taggedFindings(passages: Passage[]): ProseFinding[] {
  const entries: Entry[] = [];
  let open: Entry | undefined;
  for (const passage of passages) {
    const isTop = passage.depth === Number(passage.kind === 'item');
    if (isTop && passage.kind !== 'heading' && TAG.test(passage.text)) {
      open = { shape: 'bullet', head: passage, body: [], afterNone: false };
      entries.push(open);
    } else if (isTop) open = undefined;
    else open?.body.push(passage);
  }
  // The last copy is the clean one: log lines and a remark run on from the first.
  const byTitle = new Map(entries.map((entry) => [entry.head.text.split('\n')[0], entry]));
  return [...byTitle].map(([line = '', { head, body }]) => {
    const [title = '', ...place] = withoutMarks(line).split(' — ');
    const detail = [...place, head.text.slice(line.length).trim(), textOfAll(body)].filter(Boolean).join('\n');
    return described(title, detail, severityOf(line));
  });
}

function fromRatings(ratings: Rating[]): ProseFinding[] {
  return ratings
    .filter(({ status, notBegun, evidence }) => status !== 'met' && !notBegun && !setsAside('', evidence))
    .map(({ id, evidence }) => ({ ...described(`${id}: ${evidence.split('\n')[0]}`, evidence), criterion: id }));
}

/** The last resort: a paragraph that says outright what is still owed. */
function fromRemarks(sections: Section[]): ProseFinding[] {
  const remark = sections
    .filter(({ role }) => role !== 'queued' && role !== 'history')
    .flatMap(({ body }) => body)
    .find(({ kind, text }) => kind !== 'code' && kind !== 'heading' && saysStillOpen(text));
  const text = remark ? textOfAll([remark]) : '';
  return remark ? [described(sentencesOf(text).find(saysStillOpen) ?? text, text)] : [];
}

/** The distinct unresolved blockers of a review, from the most explicit place that has any. */
export function findingsIn(passages: Passage[], sections: Section[], ratings: Rating[]): ProseFinding[] {
  const findings = (listed: Listed[]): ProseFinding[] => listed.map(({ finding }) => finding);
  const isSorted = sections.some(({ role }) => holdsFindings(role) || role === 'queued');
  const isTagged =
    !isSorted || passages.some(({ text }, at) => (at === 0 ? TAG.test(text) : text.startsWith('[ISSUE]')));
  const places = [
    () => (isTagged ? taggedFindings(passages) : []),
    () => findings(fromSections(sections)),
    () => findings(fromLooseLists(sections)),
    () => fromRatings(ratings),
    () => (isSorted ? [] : findings(listedIn(sections.filter(({ role }) => role === 'steps').slice(0, 1)))),
    () => fromRemarks(sections),
  ];
  return places.reduce<ProseFinding[]>((found, place) => (found.length > 0 ? found : place()), []);
}
