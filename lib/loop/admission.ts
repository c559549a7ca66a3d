import type { Locus } from '../../schemas/review.ts';
import { areRelated, idsIn } from './criteria.ts';
import { type Described, isSamePath, overlap, pathsIn, terms } from './similarity.ts';

const ACT =
  '(?:fix|chang|edit|amend|modif|touch|resolv|address|act|clos|satisf|meet|met|do|done|complet|obtain|provid|grant|run|verif)';
const OWNER = '(?:user|operator|owner|human|maintainer|admin(?:istrator)?)';

const ADMISSIONS: RegExp[] = [
  new RegExp(
    String.raw`\b(?:cannot|can ?not|can't|unable to|not (?:allowed|permitted|able) to|no way to|impossible to)\s+(?:\w+\s+){0,2}?${ACT}`,
    'i',
  ),
  /\b(?:outside|beyond|out of)\s+(?:of\s+)?(?:my|our|the|this)\s+(?:\w+'s\s+)?(?:loop|session|control|reach|hands|authority)/i,
  /\bnot\s+(?:fixable|actionable|possible)\s+(?:in|within|inside|from)\b|\bnothing\s+(?:more\s+|further\s+)?(?:I|we|the loop)\s+can\b/i,
  new RegExp(
    String.raw`\b(?:only\s+(?:the|an?)\s+(?:\w+\s+)?${OWNER}\s+can|(?:needs|requires|await(?:s|ing)|waiting (?:for|on)|blocked (?:on|by))\s+(?:\w+\s+){0,2}?(?:${OWNER}(?:'s)?\s+(?:\w+\s+)?(?:to|decision|action)|sign-?off|approval|plan amendment))\b`,
    'i',
  ),
  /(?:无法|不能|没有?办法|无权|不允许)[^，。；]{0,12}(?:修复|修改|更改|解决|处理|完成|获取|提供|执行|验证)|(?:需要?|等待|只能由|须由)[^，。；]{0,8}(?:用户|负责人|管理员|人工|运维)|超出[^，。；]{0,8}(?:范围|权限)/,
];

/** Words that turn an admission into its denial, into history, or into plain unfinished work. */
const RETRACTIONS: RegExp[] = [
  /\b(?:no longer|previously|turned out|used to|at first|not true|not that|nothing (?:is|was|here|that)|no (?:finding|blocker|item)s?|(?:was|were) (?:unable|not able|impossible|blocked))\b/i,
  /(?:\bnot|n't|\bnever)\s+(?:\w+\s+)?(?:outside|beyond|out of|blocked|impossible|unable|waiting|awaiting)\b/i,
  /\b(?:next round|yet to|for now|ran out of time|will (?:fix|do|finish|address))\b|\byet\W*$/i,
  /不再|并非|不是|不需要|无需|已经?(?:解决|修复)|之前|此前|下一?轮|暂时/,
];

/** "A guest cannot edit the cart" describes the product. An admission speaks of the writer or of the work. */
const SPEAKER =
  /\b(?:I|we|me|my|our|loop|session|round|finding|blocker|plan|this|it|sign-?off|approval|operator|owner)\b|\b(?:F|AC)-\d|^\W*(?:cannot|can't|unable|needs|requires|await|waiting|blocked|not\s)|\p{Script=Han}/iu;

/** Whether a sentence says that the loop cannot act, rather than that it has not yet. */
export function isAdmission(sentence: string): boolean {
  const text = sentence.replaceAll('’', "'").replace(/\s+/g, ' ');
  return (
    ADMISSIONS.some((pattern) => pattern.test(text)) &&
    SPEAKER.test(text) &&
    !RETRACTIONS.some((pattern) => pattern.test(text))
  );
}

export function sentencesOf(paragraph: string): string[] {
  return paragraph.split(/(?<=[.!?])\s+|(?<=[。！？])/);
}

/** The admissions in a paragraph. One that names no id takes the sentence before it along, as its subject. */
export function admissionsIn(paragraph: string): string[] {
  return sentencesOf(paragraph).flatMap((sentence, at, all) => {
    if (!isAdmission(sentence)) return [];
    return idsIn(sentence).length > 0 ? sentence : `${all[at - 1] ?? ''} ${sentence}`.trim();
  });
}

/** Whether a passage is about a finding: by id where it names any, else by criterion, file or wording. */
export function isAbout(passage: string, finding: Described & { id: string }): boolean {
  const ids = idsIn(passage);
  if (ids.some((id) => id.startsWith('F-'))) return ids.includes(finding.id);
  const { criterion, fix_paths, title } = finding;
  if (criterion && ids.length > 0) return ids.some((id) => areRelated(id, criterion));
  if (pathsIn(passage).some((path) => fix_paths.some((fix) => isSamePath(path, fix)))) return true;
  const said = terms(passage);
  const named = terms(title);
  return overlap(named, new Set([...said].filter((term) => named.has(term)))) >= 0.6;
}

const LOCK_WORDS =
  /\b(?:byte[- ]?lock\w*|lock-as-\w+|plan[- ](?:\w+[- ])?lock\w*|(?:locked|frozen|immutable) plan|plan(?: file)?(?:, which)? is (?:locked|frozen|immutable)|amend\w*[^.]{0,40}\bplan|plan[- ]amend\w*|(?:edit|chang|modif)\w* the plan)\b|计划[^，。]{0,8}(?:锁定|冻结|修订)|(?:修改|修订)计划/i;
const SCOPE_WORDS =
  /\b(?:scope[- ]change|re-?scop\w+|out[- ]of[- ]scope|(?:narrow|reduc|widen|chang)\w* the scope|fixed[- ]branch)\b|(?:缩小|调整)范围/i;

/** The locus that an account of being blocked points to, if it points to a restart. */
export function restartLocusIn(text: string, lockedPaths: string[]): Locus | null {
  if (LOCK_WORDS.test(text)) return 'requires-plan-amend';
  if (SCOPE_WORDS.test(text)) return 'requires-scope-change';
  return lockedPaths.some((path) => text.includes(path)) ? 'requires-plan-amend' : null;
}
