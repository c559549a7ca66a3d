import type { Criterion } from '../../../schemas/plan.ts';
import type { Locus } from '../../../schemas/review.ts';
import type { Finding } from '../../../schemas/session.ts';
import type { Summary } from '../paperwork/forms.ts';
import { areRelated, criteriaMentioned } from '../plan/criteria.ts';
import { anyOf, phrasing, plain, words } from '../text/phrases.ts';
import { findingsMentioned } from './ledger.ts';
import { isSamePath, pathsIn } from './similarity.ts';

const CANNOT = anyOf('cannot, unable to, not allowed to');

/** Only the plainest ways to say it. A miss costs a few rounds, and a false match halts a healthy loop. */
const ADMISSION = phrasing(
  `(?:^|I |we |am |are |: )${CANNOT} ${anyOf('fix, resolve, address, act on, satisfy')}`,
  `cannot be ${anyOf('fixed, addressed, acted on')}`,
  `(?:${CANNOT}|not fixable) ${words(6)}(?:(?:in|within|inside) this|from (?:inside|within) th(?:e|is)) ${anyOf('loop, session, environment')}`,
  `${anyOf('outside, beyond, out of')} ${anyOf('my, our')} ${anyOf('control, reach, hands')}`,
  `${anyOf('needs, requires')} ${anyOf(`a plan amendment, a scope change, ${words(3)}sign-?off, a decision from`)}`,
  `${anyOf('because, since')} the plan(?: file)? is (?:byte-)?locked`,
  '无法在(?:本|此|当前)?(?:循环|会话)',
);

/** Words that make it a denial, history, a supposition or plain unfinished work. */
const RETRACTION = phrasing(
  anyOf(String.raw`no longer, not (?:outside|beyond|out of), nothing, thought, if, yet, still, until, for now,
    next round, so (?:I|we), \?$`),
);

function isAdmission(clause: string): boolean {
  // Quoted words are someone else's, such as an error message.
  const text = clause.replace(/"[^"]{0,200}"|“[^“”]{0,200}”/g, '""');
  return ADMISSION.test(text) && !RETRACTION.test(text);
}

function admissionsIn(paragraph: string): string[] {
  return plain(paragraph)
    .split(/(?<=[.!?;]) |, but |(?<=[。！？；])|，(?=F-\d)/)
    .filter(isAdmission);
}

/** Whether a clause is about a finding: by id where it names any, else by criterion or file. */
function isAbout(clause: string, { id, criterion, fix_paths }: Finding, criteria: Criterion[]): boolean {
  const findings = findingsMentioned(clause);
  if (findings.length > 0) return findings.includes(id);
  return (
    criteriaMentioned(clause, criteria).some((named) => criterion !== null && areRelated(named, criterion)) ||
    pathsIn(clause).some((path) => fix_paths.some((fix) => isSamePath(path, fix)))
  );
}

/**
 * What the implementer said, if it has said that the loop cannot act on this finding.
 * Its claim decides, then the reviewer's reading of the summary. Phrases are tried only where neither speaks.
 */
export function admissionOn(finding: Finding, summary: Summary, criteria: Criterion[]): string | undefined {
  const claim = summary.claims.find(({ id, kind }) => id === finding.id && kind !== null);
  if (claim?.kind === 'cannot-fix') return claim.note;
  if (finding.declared_blocked !== undefined) return finding.declared_blocked ? (claim?.note ?? '') : undefined;
  if (claim && claim.kind !== 'not-attempted') return undefined;
  return (
    admissionsIn(claim?.note ?? '')[0] ??
    summary.paragraphs.flatMap(admissionsIn).find((clause) => isAbout(clause, finding, criteria))
  );
}

const LOCK_WORDS = phrasing(
  'byte[- ]?lock(?:ed)?|lock-as-[a-z]+|plan[- ](?:[a-z]+[- ])?lock(?:ed)?|(?:locked|frozen|immutable) plan',
  'plan(?: file)?(?:, which)? is (?:locked|frozen|immutable|read-only)',
  'amend(?:s|ed|ing|ment)?[^.]{0,40} plan|plan[- ]amend(?:ment)?|(?:edit|chang|modif)[a-z]{0,6} (?:to )?the plan',
  '计划[^，。]{0,8}(?:锁定|冻结|修订)|(?:修改|修订)计划',
);
const SCOPE_WORDS = phrasing(
  'scope[- ]change|re-?scop(?:e|ed|ing)|out[- ]of[- ]scope|(?:narrow|reduc|widen|chang)[a-z]{0,3} the scope|fixed[- ]branch',
  '(?:缩小|调整)范围',
);

/** The locus that an account of being blocked points to, if it points to a restart. */
export function restartLocusIn(text: string, lockedPaths: string[]): Locus | null {
  if (LOCK_WORDS.test(plain(text))) return 'requires-plan-amend';
  if (SCOPE_WORDS.test(plain(text))) return 'requires-scope-change';
  return lockedPaths.some((path) => text.includes(path)) ? 'requires-plan-amend' : null;
}
