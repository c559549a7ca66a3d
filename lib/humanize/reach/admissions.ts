import { type Described, isSamePath, overlap, pathsIn, terms } from '../../loop/findings/similarity.ts';
import { areRelated, idsIn } from '../../loop/plan/criteria.ts';
import { anyOf, phrasing, plain, words } from '../../loop/text/phrases.ts';
import { sentencesOf } from '../prose/sentences.ts';

// "A guest cannot edit the cart" describes the product. So every pattern ties its verb to the writer or to the work.
const WRITER = anyOf("I, we, I'm, we're, the implementer, this loop, this session");
const WORK = anyOf(String.raw`^\W{0,4}, (?:F|AC)-?\d[\d.]{0,8}\)?:? , ^(?:this|it|that|these|they|both) ,
  (?:finding|blocker|criterion|gap|the fix|remaining (?:item|work|step))s? , (?:fixing|closing|resolving) ${words(3)}`);
const IS = `${anyOf('is , are , remains? , stays? ')}?(?:still |now |also |therefore |simply )?`;
const CANNOT = anyOf(
  'cannot, unable to, not (?:allowed|permitted|able|authori[sz]ed) to, no (?:way|means|authority) (?:to|of)',
);
const ACT = anyOf(`fix, change, edit, amend, modify, touch, resolve, address, act, close, satisfy, meet, do, complete,
  obtain, get(?:ting)?, provide, supply, produce, grant, sign, approve, choose, decide, proceed, deliver, make (?:it|this|that)`);
const IN_LOOP =
  anyOf(`(?:in|within|inside|during|from(?: inside| within)?) (?:this|the current|the rlcr) (?:loop|session|environment|sandbox),
  from (?:inside|within) the loop, in-loop, from here, by me`);
const PERSON = anyOf('user, operator, owner, human, person, maintainer, admin(?:istrator)?, manager, lead, team');
const CONSENT = anyOf('sign-?off, approval, decision, authori[sz]ation, (?:counter)?signature, waiver');
const DECIDE = anyOf(
  'decide, approve, sign, provide, supply, grant, give, cancel, amend, waive, choose, unblock, authori[sz]e',
);
const NEEDS = anyOf(
  'needs?, requires?, await(?:s|ing)?, waits? (?:for|on), waiting (?:for|on), blocked (?:on|by), pending',
);

const ADMISSION = phrasing(
  `(?<!now |sure |sure that |so that |ensures? that )${WRITER} (?:am |are |is |have |has )?(?:still |simply |therefore |also |really )?${CANNOT} (?:[a-z]+ly )?${ACT}`,
  String.raw`(?:^\W{0,4}|(?:F|AC)-\d{1,6}: )${CANNOT} ${ACT}`,
  `(?:cannot|impossible to) be (?:fixed|addressed|acted on)`,
  `${WORK}${IS}(?:cannot be|impossible to) ${anyOf('fix, done, resolved?, met, meet, satisfied, satisfy, achieved?')}`,
  `${anyOf('cannot, unable to, impossible, no way to, not (?:fixable|actionable|possible|achievable)')} ${words(6)}${IN_LOOP}`,
  `${anyOf('cannot be (?:done|resolved|met|satisfied), not (?:fixable|actionable)')} (?:in|within|inside) the (?:loop|session)`,
  `${anyOf('outside, beyond, out of, not within')} (?:of )?(?:my|our|th(?:e|is) (?:loop|session|implementer)'s) (?:control|reach|hands|authority|power)`,
  `${WORK}${IS}${anyOf('out[- ]of[- ]loop, outside (?:of )?this (?:loop|session), out of reach, infeasible, unachievable, unfixable')}`,
  `(?:outside|beyond) (?:of )?what ${anyOf('I, we, the loop')} can`,
  `${WORK}${IS}out[- ]of[- ]scope for th(?:is|e) (?:loop|session)`,
  `${WORK}can only be ${anyOf('fixed, resolved, met, satisfied')} ${words(4)}${anyOf(`amend(?:ing|ment), the plan, ${PERSON}`)}`,
  `${WORK}${NEEDS} ${words(6)}(?:not available|unavailable) ${anyOf(`${IN_LOOP}, here, on this machine`)}`,
  `${WORK}${IS}(?:open|blocked) until (?:the|an?) ${words(2)}${PERSON}`,
  `${WRITER} (?:do not have|have no|lack) (?:the )?${anyOf('permission, rights, authority')} to ${ACT}`,
  String.raw`^\W{0,4}blocked: ${NEEDS} (?:the |an? )?${words(1)}${anyOf(`${CONSENT}, ${PERSON}`)}`,
  `nothing (?:more |further |else )?(?:that )?(?:I|we|the loop) can ${anyOf('do, change, commit, write')}`,
  `no ${anyOf('code change, source edit, patch, commit')} ${words(3)}(?:can|will|could) ${ACT}`,
  `(?:${WORK}|${WRITER} (?:am |are )?)${IS}${NEEDS} ${words(4)}${anyOf(`${CONSENT}, ${PERSON} (?:action|to ${DECIDE})`)}`,
  `${WORK}${IS}${anyOf('await(?:s|ing), waiting (?:for|on), blocked on')} (?:the |an? )?${PERSON}(?=[.,;]|$)`,
  `(?:${WORK}|which |, and )only (?:the|an?) ${words(2)}can ${anyOf(`${DECIDE}, fix, resolve, do`)}`,
  `${anyOf('needs?, requires?, takes?, means?')} ${words(3)}${anyOf('plan amendment, amended plan, scope change, amending the plan, (?:locked|frozen) plan')}`,
  `${WORK}${anyOf('needs?, requires?, means?')} ${words(6)}[^ ]{1,80} (?:which|but it|and it) is (?:byte-)?locked`,
  `${PERSON} (?:has to|must|needs to) cancel(?:, amend| and (?:amend|restart)| th(?:e|is) (?:rlcr )?loop)`,
  '(?:我们?|实现方)(?:也|都|目前|确实|仍然?|这边){0,2}(?:无法|不能|没有?办法|无权|没有权限)',
  '(?:无法|不能|没有?办法)在(?:本|此|当前)?(?:循环|会话|环境)[内中里]?[^，。；]{0,4}(?:修复|修改|解决|处理|完成|验证)',
  '(?:循环|本会话|当前环境|代码层面|修改代码)[内中里]?(?:无法|不能)',
  String.raw`(?:^|(?:F|AC)-\d{1,6}[ ：:]{0,2}|(?:该|此|这个)问题)(?:无法|不能|没有?办法)(?:修复|解决|完成|满足)`,
  String.raw`(?:^|(?:F|AC)-\d{1,6}[ ：:]{0,2}|(?:该|此|这个)问题|必须)(?:需要?|等待|只能由|须由)[^，。；]{0,4}(?:用户|负责人|管理员|人工|运维)[^，。；]{0,8}(?:决定|审批|批准|签字|授权|提供|联系|处理)`,
  '超出[^，。；]{0,4}(?:我|循环|本会话)[^，。；]{0,4}(?:范围|权限|能力)',
);

/** Words that turn an admission into its denial, into history, into a supposition or into plain unfinished work. */
const RETRACTION = phrasing(
  anyOf(`no longer, previously, turned out, used to, at first, initially, not true, not that, nothing (?:is|was|here),
    no (?:finding|blocker|item)s?, none of, (?:thought|said|claimed|assumed|wrote|believed), worked around`),
  `(?:not|never) (?:[a-z]+ )?${anyOf('outside, beyond, out of, blocked, impossible, unable, waiting, awaiting, needs?, requires?')}`,
  `${anyOf('needs?, requires?')} no`,
  anyOf(
    String.raw`next round, (?:in )?this round, yet to, for now, ran out of time, will (?:fix|do|finish|address), yet(?=\W{0,4}$)`,
  ),
  `so (?:I|we) (?:have )?${anyOf('added, fixed, wrote, rewrote, replaced, moved, implemented, used, built, made, did, changed')}`,
  `still ${anyOf('debugging, working, investigating, trying')}|(?:is|comes) next|cannot (?:get|make) ${words(5)}(?:to )?(?:pass|work|compile|build)`,
  `${anyOf('until, before')} ${words(3)}(?:is|are) ${anyOf('built, done, fixed, implemented, refactored, written, finished, in place')}`,
  '(?:^|[,;] )(?:if|unless|in case|when|whenever)',
  String.raw`\?$`,
  '不再|并非|不是|不需要|无需|(?<!在此)之前|此前|下一?轮|暂时|如果|原以为',
);

/** A lock outlasts the round, so "could not" and "this round" are no mere delay where it is the reason. */
const LOCK_AS_REASON = phrasing(
  `^(?:(?:F|AC)-\\d{1,6}: )?${WRITER} (?:${CANNOT}|could not) ${ACT} ${words(6)}(?:because|since|as) the plan(?: file)? is (?:byte-)?locked(?=\\W{0,4}$)`,
);

/** A clause that reports progress, which may share a sentence with an admission about something else. */
const DONE =
  /(?<!\b(?:not|be|never|until \w+ is) )\b(?:fixed|done|resolved|closed|implemented|addressed|added)\b|已经?(?:解决|修复|完成)/i;
const CLAUSE_BREAK =
  /; |, (?:but|while|whereas|however) |(?<!\d),? (?:and|but) (?=(?:F|AC)-\d+ (?:is|cannot|needs|requires))|；|，(?:但是?|而|(?=(?:F|AC)-\d))/i;
const POINTS_BACK =
  /\b(?:it|this|that|these|them|they|both|either)\b(?! (?:loop|session|environment|sandbox))|^\W*(?:cannot|unable|needs|requires|await|waiting|blocked|not |only |nothing )|\p{sc=Han}/iu;

/** Every admission has one of these. Compiling the patterns takes 100 ms, so a sentence with none is spared it. */
const CUE =
  /cannot|unable|impossible|not (?:allowed|permitted|able|authori|fixable|actionable|possible|achievable|within|have)|\bno (?:way|means|authority|code|source|patch|commit|permission|rights)|nothing|outside|beyond|out[- ]of|infeasible|unachievable|unfixable|\bonly|need|require|wait|blocked|pending|until|lack|amend|scope|locked|frozen|cancel|could not|[无不没需等只须超]/i;

/** Whether a sentence says that the loop cannot act, rather than that it has not yet. */
export function isAdmission(sentence: string): boolean {
  // Quoted words are someone else's, such as an error message.
  const text = plain(sentence).replace(/"[^"]{0,200}"|“[^“”]{0,200}”/g, '""');
  if (!CUE.test(text)) return false;
  if (LOCK_AS_REASON.test(text)) return true;
  return !RETRACTION.test(text) && [text, ...text.split(CLAUSE_BREAK)].some((part) => ADMISSION.test(part));
}

/** The part of a sentence that could be the subject of an admission. */
function withoutProgress(sentence: string): string {
  const clauses = plain(sentence).split(CLAUSE_BREAK);
  const named = clauses.filter((clause) => ADMISSION.test(clause) && idsIn(clause).length > 0);
  return (named.length > 0 ? named : clauses.filter((clause) => !DONE.test(clause) || ADMISSION.test(clause))).join(
    '; ',
  );
}

/** The admissions in a paragraph. One that says only "it" takes the sentence before it along, as its subject. */
export function admissionsIn(paragraph: string): string[] {
  return sentencesOf(paragraph).flatMap((sentence, at, all) => {
    if (!isAdmission(sentence)) return [];
    const admission = withoutProgress(sentence);
    const needsSubject = idsIn(admission).length === 0 && POINTS_BACK.test(admission);
    return needsSubject ? `${withoutProgress(all[at - 1] ?? '')} ${admission}`.trim() : admission;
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
