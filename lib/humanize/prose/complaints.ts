import { anyOf, phrasing, plain, words } from '../../loop/text/phrases.ts';
import { sentencesOf } from './sentences.ts';

const PROBLEM = anyOf(
  'issues?, gaps?, findings?, blockers?, problems?, defects?, faults?, bugs?, regressions?, concerns?',
);

const NOTHING = phrasing(
  String.raw`^\W{0,4}(?:none(?! of)|n/a|nil|unknown(?=\W*$)|not applicable|\d+(?=\W*$| ?\())`,
  String.raw`^\W{0,4}nothing(?=\W*$| (?:new|else|further|separate|additional|blocking|blocks|to report|beyond|outside|remains|here))`,
  `^(?:there (?:is|are) |I (?:found|see|have|identified) )?no (?:(?!(?:the|an?|for|tests?) )[^ ]{1,30} ){0,5}?${PROBLEM}(?!s? (?:tests?|coverage|suite|(?:is|are) (?:filed|tracked|recorded)))`,
  `^no (?:new |other |separate |additional |further )?${anyOf('blocking, mainline, remaining')}`,
  `^I (?:did|do|could) not (?:find|see|identify) ${words(6)}${PROBLEM}`,
  '^(?:无|暂无|没有)(?=[。.，,；（(]|$)|^(?:本轮)?(?:无|暂无|没有|未发现)[^，。]{0,10}(?:问题|缺口|阻塞|缺陷)',
);

/** "None.", "No separate issue." and the like. "No test covers the parser" is a finding. */
export function reportsNothing(sentence: string): boolean {
  return NOTHING.test(plain(sentence));
}

const FAULT = phrasing(
  anyOf(`not, no(?! longer), never, cannot, only, still, remains? (?:open|un[a-z]+|in[a-z]+|pending|blocked|outstanding), missing, lacks?,
    absent, fails?, failing, broken, breaks?, broke, wrong(?:ly)?, incorrect(?:ly)?, incomplete, partial(?:ly)?, partly, stale, false(?:ly)?,
    un(?:met|finished|implemented|tested|verified|proven|resolved|justified|supported|done), crash(?:es)?, leaks?, ignores?, regress(?:es|ed),
    overstate[sd], overclaim(?:s|ed), premature(?:ly)?, pending, outstanding, blocked, blocks, deferred, must, should, needs?, requires?,
    without, instead, despite, although, even (?:when|though|if), but, however, too, placeholder, stub(?:bed|s)?`),
  '未|没有|缺少|缺失|无法|不能|失败|错误|仍|但是?|不正确|不一致|部分完成|❌|✗',
);
const HARMLESS_NEGATIVE = new RegExp(
  `no (?:[a-z-]+ ){0,3}(?:${PROBLEM}|changes? (?:is |are )?(?:needed|required))|still (?:pass(?:es)?|holds?|works?)|not (?:a )?block(?:ing|er)`,
  'gi',
);

/** Whether a passage has any word of complaint in it. */
export function complains(text: string): boolean {
  return FAULT.test(
    plain(text)
      .replace(/`[^`]*`/g, 'it')
      .replace(HARMLESS_NEGATIVE, ''),
  );
}

const STILL_OPEN = phrasing(
  `${anyOf('is, are, remains?, stays?')} (?:still |nevertheless |therefore |however )?${anyOf('unmet, incomplete, unfinished, open, blocked, pending, outstanding, missing, unresolved, not (?:yet )?(?:met|complete|done|implemented|satisfied)')}`,
  anyOf(`still (?:fails?|lacks?|needs?|requires?|blocks?|has no|does not|cannot), (?:remaining|only|real|sole) (?:[a-z-]+ )?(?:blocker|gap),
    must be, has to be, blocks (?:completion|acceptance|AC), prevents? completion, cannot be (?:accepted|met|closed|completed)`),
  '仍未|尚未|未完成|未满足|唯一[^，。]{0,8}(?:问题|阻塞)',
);

/** Whether a passage says outright that something is still owed. */
export function saysStillOpen(text: string): boolean {
  return sentencesOf(plain(text)).some((sentence) => STILL_OPEN.test(sentence) && !reportsNothing(sentence));
}

const GOOD =
  anyOf(`fixed, resolved, closed, addressed, correct, sound, stable, verified, confirmed, met, satisfied, complete, done, real,
  accurate, valid, in place, green, fine, good, implemented, justified, acceptable, genuine`);
const PRAISE = phrasing(
  String.raw`^\W{0,4}(?:accepted|verified|confirmed|resolved|fixed|closed|ok|pass(?:ed)?|positive|good)(?= ?[:：\]–—-]|\W*$)`,
  `${anyOf('is, are, was, were, has been, have been, looks?, appears?')} (?:now |all |both |indeed |[a-z]+ly )*${GOOD}(?! (?:to|at|as|before|after|twice|against|from))`,
  anyOf(`now (?:pass(?:es)?|works?|match(?:es)?|holds?), (?:tests?|checks?|suite|build) (?:all )?pass(?:es|ed)?, works? as (?:intended|expected|claimed),
    correctly, checks? out, holds? up, ^I (?:verified|confirmed) the (?:fix|claim)s?`),
  String.raw`[:(–—-] ?(?:fixed|resolved|verified|met|closed)\W{0,2}$`,
  '^✅|已经?(?:修复|解决|完成|通过|满足|验证)|(?<![不未])正确',
);
const TURN =
  /(?:^|[.;,] )(?:but|however|yet|nevertheless|the (?:remaining )?(?:problem|gap|issue) is|required (?:fix|action))\b|但是|然而/im;

/** Whether an entry only confirms that something is right. A "however" in its body makes it a finding after all. */
export function isPraise(title: string, detail: string): boolean {
  if (/^\W{0,4}(?:accepted|resolved|fixed|verified|closed) ?[:：\]]/i.test(title) && !/\bbut\b/.test(title))
    return true;
  if (!PRAISE.test(plain(title)) || complains(title)) return false;
  const turn = detail.search(TURN);
  return turn < 0 || setsAside('', detail) || !complains(detail.slice(turn).replace(TURN, ''));
}

const SET_ASIDE_TAG =
  /^\W{0,4}(?:(?:low|minor|P\d)\W{1,4})?(?:queued|non-?blocking|nit|minor|optional|info(?:rmational)?|note|Q\d+)(?: side issue| note)?\s*[:：.\])/–—-]|[([](?:queued|non-?blocking)[^()[\]]{0,20}[)\]]|^\W{0,2}(?:非阻塞|建议)[:：\]]/i;
const SET_ASIDE = phrasing(
  `(?:^|[.;] )(?:(?:this|it|that)(?: [a-z]+)? is |classification: |lane: )?${anyOf('not (?:a )?block(?:ing|er), non-?blocking, queued')}(?=[.,;]|$| for| side| follow| and)`,
  `(?:this|it) (?:does|should) not block (?:completion|acceptance|the (?:mainline|next round)|this round)`,
  '不计为问题|不阻塞',
);

/** Whether the reviewer says of an entry that it holds nothing up. */
export function setsAside(opening: string, detail: string): boolean {
  return SET_ASIDE_TAG.test(opening) || detail.split('\n').some((line) => SET_ASIDE.test(plain(line)));
}

const REFERENCE = phrasing(
  `${anyOf('same as, same (?:root cause|issue|defect|blocker) as, see, covered (?:by|under|in), duplicate of, (?:described|listed|noted|captured) (?:in|under|as)')} (?:the )?${words(2)}${anyOf('above, gaps?, findings?, items?, M\\d')}`,
  `(?:mainline gaps?|findings?|items?|gaps?) #?\\d`,
  `${anyOf('gaps?, findings?, issues?, items?, blockers?, described, listed, noted')} above`,
  '(?:the )?above (?:mainline )?(?:gaps?|findings?|issues?)',
  '同上|见上|上述',
);

/** Whether a sentence points at a finding that stands elsewhere in the same review. */
export function refersBack(sentence: string): boolean {
  return REFERENCE.test(plain(sentence));
}

const ORDER = new RegExp(
  `^(?:(?:then|first|next|finally|also),? )?${anyOf(`add, fix, implement, update, remove, replace, run, re-?run, write, rewrite, make, move, create, change, ensure, keep,
    use, store, put, assert, test, extend, wire, delete, record, verify, finish, complete, refactor, introduce, define, have, do not, stop, build,
    rebuild, regenerate, document, commit, check, set, pass, return, reject, validate, call, compute, split, route, convert, restore, cover, capture,
    emit, treat, apply, include, require, guard, drop, only then, after, once, in \`[^\`]+\``)}(?![\\w-])(?! (?:is|are|was|has|does|still|coverage|fails?|\\w+ (?:is|are|still)) )|^(?:添加|增加|修改|把|将|补充|实现|运行)`,
  'i',
);

/** Whether a line tells the implementer what to do, as a repair step does. */
export function givesOrder(line: string): boolean {
  return ORDER.test(plain(line));
}
