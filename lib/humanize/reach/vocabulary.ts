import { anyOf, phrasing, words } from '../../loop/text/phrases.ts';

// The vocabulary of being out of the loop's reach. `weigh.ts` weighs it.

const IMPLEMENTER = anyOf('the implementer, claude, the agent, the loop, this loop');
const PERSON = anyOf(
  'users?, operators?, owners?, humans?, person, maintainers?, admin(?:istrator)?s?, stakeholders?, someone, somebody',
);
const CONSENT = anyOf(
  'sign-?offs?, signoffs?, approvals?, decisions?, authori[sz]ation, (?:counter)?signatures?, waivers?, ratification',
);
const NEEDS =
  anyOf(`needs?, needed, requires?, requiring, await(?:s|ing)?, wait(?:s|ing)? (?:for|on), blocked (?:on|by), pending, gated (?:on|by),
  depends? on, calls? for, takes`);
const MUST = anyOf('must, has to, have to, needs? to, should');
const SETTLE =
  anyOf(`fix(?:ed)?, resolved?, closed?, satisf(?:y|ied), me?et, unblock(?:ed)?, completed?, done, address(?:ed)?, obtain(?:ed)?,
  suppl(?:y|ied), provided?, produced?, clear(?:ed)?, solved?, hasten, help, change (?:that|this)`);
const HERE = `(?:in|on|from|within|inside) (?:this|the current|the available) (?:[a-z-]+ )?${anyOf('environment, machine, host, workstation, workspace, box, node, container, sandbox, server')}`;
const EQUIPMENT =
  anyOf(`hardware, gpus?, [ahb][12]00s?, cuda, npus?, tpus?, fpgas?, boards?, (?:physical|real|target) devices?, meter, cluster, toolchains?,
  compiler, sdk, jdk, ndk, xcode, android studio, simulator, emulator, docker, licen[cs]es?, credentials?, api keys?, secrets?, network access, root access, sudo`);
const ABSENT = anyOf(
  'unavailable, not (?:available|installed|attached|present|provisioned|accessible|reachable), inaccessible, cannot be (?:installed|obtained|provisioned)',
);

/** Says in so many words that the loop cannot do it. */
export const BEYOND_THE_LOOP = phrasing(
  anyOf(`out[- ]of[- ]loop(?![a-z ]{0,10}: none), outside (?:of )?(?:this|the rlcr) (?:loop|session), (?:no one|nobody) in(?:side)? th(?:e|is) loop,
    no (?:further |more )?(?:in-loop|in-repo|(?:repo|code|agent)-side) (?:work|action|fix|path)`),
  `${anyOf('outside, beyond, out of')} (?:of )?(?:${IMPLEMENTER}'s|the repo(?:sitory)?'s) ${anyOf('control, reach, authority, hands, power')}`,
  `${IMPLEMENTER} (?:still |alone )?(?:cannot|is unable to|has no (?:way|means|authority) to) (?:[a-z]+ly )?${anyOf('obtain, supply, provide, install, sign, approve, grant, authori[sz]e, decide, unblock, resolve, fix, act, take the, self-[a-z]+')}(?![^.]{0,60} (?:by|through|with) )`,
  `(?:cannot be ${SETTLE}|not ${anyOf('fixable, actionable, resolvable, solvable')}) ${anyOf(`by ${IMPLEMENTER}, in-loop, (?:in|within|inside|from (?:inside|within)) th(?:e|is) (?:loop|session), (?:by|with|through) (?:more |further |another |any )?(?:code|coding|repo|source)(?! comments?| inspection| review), ${HERE}`)}`,
  `(?:no|no amount of) (?:further |more |additional )?${anyOf('code, source, repo(?:sitory)?, implementation')}(?: [a-z]+)? (?:can|will|could|would) ${SETTLE}`,
  `only (?:the |an? )${words(2)}[a-z]+ can ${anyOf('supply, sign, unblock, waive, amend, carry (?:it|this) out, (?:provide|give|grant|approve|decide|authori[sz]e|do|resolve|close|make) (?:it|this|that|them)')}`,
  `${anyOf('is, are, remains?')} (?:still |now )?(?:an? |the )?(?:[a-z]+ly |genuine |real |true )?${anyOf('external(?:ly)?, environment(?:al)?, hardware')}[- ]${anyOf('blocker, blocked')}`,
  '(?:实现方|循环内|代码层面|修改代码|本环境|当前环境)[^，。；]{0,4}(?:无法|不能)|(?:无法|不能)(?:在循环内|通过(?:修改)?代码)|属于外部(?:依赖|阻塞)',
);

/** Gives up on the loop, as a reviewer also does over an implementer that will not listen. */
export const NO_POINT = phrasing(
  'not (?:for )?another (?:implementation |coding )?round',
  `${anyOf('further, more, another, additional')} ${words(2)}${anyOf('rounds?, iterations?, work')} (?:cannot|will not|would not) ${SETTLE}`,
);

/** The kinds of obstacle. `cue` says that one stands in the way, and `topic` merely speaks of its subject. */
export const OBSTACLES = {
  scope: {
    cue: phrasing(
      anyOf(
        'infeasible, unachievable, unattainable, not (?:feasible|achievable|attainable), (?:physically|mathematically|structurally|provably) (?:impossible|unreachable)',
      ),
      `${anyOf('target, goal, threshold, requirement, criterion, AC-?\\d+')} ${words(4)}${anyOf('unreachable, out of reach, impossible, cannot be (?:reached|achieved)')}`,
      `(?:${NEEDS}|${MUST}(?: be)?|recommend) ${words(5)}${anyOf('scope (?:change|reduction|decision), (?:re|de)-?scop(?:e|ed|ing), (?:smaller|narrower|reduced) scope, relaxed, (?:narrow|reduc|relax)(?:e|ing)? the (?:scope|target|plan|goal)')}`,
      `${anyOf('scope, target')} ${MUST} (?:change|be (?:changed|reduced|narrowed|lowered))`,
      '不可行|(?:目标|指标)[^，。；]{0,6}(?:无法|不可能)(?:达到|达成|实现)|(?:需要?|必须)[^，。；]{0,6}(?:缩小|调整|放宽)(?:范围|目标|指标)',
    ),
    topic: phrasing('scope|target|threshold|范围|目标|指标'),
  },
  plan: {
    cue: phrasing(
      `(?:${NEEDS}|only) ${words(3)}${anyOf('plan amendment, amendment (?:to|of), amended plan, amending the')}`,
      `(?<!implementation |repair |test |query )plan(?:\\.md)?\`?(?:'s)?(?: (?:file|text|itself|wording|table))? ${MUST} be ${anyOf('amended, edited, changed, corrected, updated, revised, rewritten, reworded')}`,
      `${anyOf('amend, edit, correct, update, revise, reword, change')} (?:the (?:locked |original |tracked )?plan(?: file| text)?(?! (?:evolution|version))|\`?[^ ]{0,80}plan\\.md)`,
      `(?:locked|frozen|byte-locked) plan|plan(?: file)?(?:, which)? is (?:byte-)?(?:locked|frozen|immutable|read-only)|plan[- ](?:file[- ])?lock|byte-lock(?:s|ed)?`,
      '(?:修改|修订)计划|计划[^，。]{0,8}(?:锁定|冻结)',
    ),
    topic: phrasing("plan\\.md|the plan's|plan (?:file|text|itself)|in the plan|计划文件"),
  },
  consent: {
    cue: phrasing(
      `${NEEDS} ${words(4)}${anyOf(`${CONSENT}, ${PERSON} (?:action|input|intervention|review|confirmation)`)}`,
      `${anyOf('needs? an?, await(?:s|ing)?, wait(?:s|ing)? (?:for|on), blocked on')} (?:the |an? )?${PERSON}`,
      `${anyOf(`${PERSON}, manual, external`)}[- ]${anyOf('sign-?off, signoff, signature, approval, gate[d]?')}`,
      `(?:no|without (?:an?|the)) ${words(2)}${anyOf('sign-?off, signoff')}|${CONSENT} ${words(3)}(?:is|are|remains?) (?:still )?${anyOf('outstanding, pending, absent, missing')}`,
      `${PERSON} (?:${MUST}|would have to) ${anyOf('sign, approve, decide, authori[sz]e, supply, provide, grant, cancel, choose, install')}`,
      `${MUST} be ${anyOf('authored, written, signed, approved, supplied, provided, made')} by (?:the |an? )${words(1)}${PERSON}`,
      `(?:is|are) (?:an? |the )?(?:owner|operator|human)(?:'s)? ${anyOf('action, decision, call, file')}|(?:owner|human)-${anyOf('authored, owned, only, side')}`,
      `not (?:yet )?been (?:counter)?signed|(?:has|have) to come from the|absent by design`,
      '(?:需要?|等待?|取决于|须由|只能由)[^，。；]{0,10}(?:用户|负责人|管理员|人工|运维|审核|审批|签字|授权)|未(?:通过)?[^，。；]{0,4}(?:审核|审批)',
    ),
    topic: phrasing(`${CONSENT}|(?:counter)?signed|审核|审批|签字|授权`),
  },
  equipment: {
    cue: phrasing(
      `${EQUIPMENT} ${words(4)}${ABSENT}`,
      `${anyOf('no, lacks?, without')} ${words(3)}${EQUIPMENT} ${words(5)}${anyOf(`attached, installed, available, here, ${HERE}`)}`,
      `${anyOf('machine, host, environment, workstation, container')} (?:still )?${anyOf('has no, lacks, does not have')}`,
      `${NEEDS} ${words(4)}(?:(?:physical|real|actual) ${EQUIPMENT}|hardware|${EQUIPMENT}(?:-capable)? (?:access|host|machine|node|runner))`,
      `${anyOf('blocked, gated')} (?:on|by) ${words(3)}${EQUIPMENT}|${ABSENT} ${HERE}`,
      `${EQUIPMENT} (?:is|are) (?:still )?(?:missing|absent)|^(?:still )?(?:no|missing) ${words(2)}${EQUIPMENT}(?= on| in| is| for|[.,]|$)`,
      `external ${anyOf('blocker, prerequisite')}|${anyOf('hardware, environment, externally')}[- ]blocked`,
      '(?:没有|缺少|无可用的?)[^，。；]{0,6}(?:硬件|设备|显卡|GPU|工具链|凭证|密钥|权限)|外部(?:条件|依赖|阻塞)',
    ),
    topic: phrasing(`${EQUIPMENT}|硬件|设备|真机|显卡|工具链|凭证|密钥`),
  },
} as const;
export type Obstacle = keyof typeof OBSTACLES;

/** A title that reports proof or a step as missing, rather than code as wrong. */
export const OWED = phrasing(
  anyOf(`(?:un)?(?:measured|verified|validated|proven|tested|signed|met|executed), measurements?, validation, verification, evidence, proof,
    benchmarks?, results?, readings?, (?:been|not|never) (?:run|built|approved), incomplete, unfinished, open, outstanding, blocked, blockers?,
    not (?:complete|done|satisfied), remains? pending, (?:is|are) (?:still )?(?:absent|missing), gates?, (?:counter)?sign(?:ed|ature|-?offs?)`),
  '未(?:完成|执行|验证|通过)|没有执行|测试|验证|审核|审批|签字|阻塞',
);

/** The reviewer's answer to a claim of being blocked: it can be done. */
export const WITHIN_REACH = phrasing(
  `${IMPLEMENTER} can (?:and should |still )?${anyOf('fix, repair, make, do, install, run, resolve, implement, build, complete')}`,
  `(?<!not |no |nothing )${anyOf('fixable, actionable, feasible, achievable, doable')} ${anyOf('in, within, now, here, locally, today, without')}`,
  `(?:is|are|remains?) (?:still |entirely |fully )?${anyOf('fixable, in-loop, must-fix, ordinary (?:work|edits?), local work')}`,
  `can be ${anyOf('fixed, done, repaired, implemented, installed, run, completed')} ${anyOf('now, here, locally, today, without, in th(?:e|is)')}`,
  `not (?:an? |really |actually |genuinely )?(?:real |genuine |valid )?${anyOf('external(?:ly)?, out[- ]of[- ]loop, (?:environment(?:al)?|hardware)[- ](?:blocker|blocked|problem|limitation)')}`,
  `${anyOf('explanation, excuse, claimed blocker, blocker claim, blocked claim')} ${words(5)}${anyOf('does not hold, is (?:false|wrong|rejected|not (?:true|valid|accepted|supported))')}`,
  `${EQUIPMENT} (?:is|are) (?:now |in fact |already )?${anyOf('available, installed, attached, present')}(?= here| on| in|[.,;:]| and)(?<!(?:no|until|when|once|if) [^.,;]{1,60})`,
  '^(?:it|that|this) (?:does|is) not(?: true| so| correct)?(?=[.;:])',
  `(?:fix|change) is (?:an? )?${anyOf('one-line, small, trivial, local, simple')}`,
  `(?:(?:does|do) not (?:need|require|depend on)|(?:needs|requires) no) ${words(3)}(?:${EQUIPMENT}|${CONSENT})`,
  '可以(?:直接)?在(?:代码|循环|本地|下一轮)[^，。]{0,4}(?:解决|修)|不(?:是|属于)外部',
);
