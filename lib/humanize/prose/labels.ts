import { anyOf } from '../../loop/text/phrases.ts';
import { wordsOf } from '../../markdown/sections.ts';

/**
 * What a section is for. `review` may hold findings among other things, `steps` says how to repair them,
 * `history` is about earlier rounds, and `aside` is anything else that is known to hold none.
 */
export type Role = 'mainline' | 'blocking' | 'queued' | 'findings' | 'review' | 'steps' | 'history' | 'aside';

export interface Label {
  role: Role;
  /** One of the three groups that Humanize asks its reviewer for. */
  isLane: boolean;
  /** What follows the label on its line. */
  rest: string;
}

const PROBLEMS = anyOf('findings?, issues?, gaps?, problems?, defects?, blockers?, bugs?, concerns?, deficiencies');
const SEVERITY = anyOf('critical, high, medium, major, moderate, low, p\\d');
const QUALIFIER =
  anyOf(`${SEVERITY}, new, open, remaining, outstanding, unresolved, key, main, other, additional, current,
  confirmed, required, review, implementation, code, audit, goal, alignment, detailed, severity, priority, and, round, \\d+`);

function whole(...ways: string[]): RegExp {
  return new RegExp(`^(?:${ways.join('|')})$`);
}

function holding(phrases: string): RegExp {
  return new RegExp(`(?<![a-z])${anyOf(phrases)}(?![a-z])`);
}

const NUMBER = '(?: [a-z]?\\d+)?';
const LANES: [Role, RegExp][] = [
  [
    'mainline',
    whole(
      `(?:${QUALIFIER} )*mainline (?:${PROBLEMS}|work remaining)(?: remaining)?${NUMBER}`,
      '主线(?:缺口|差距|问题)',
    ),
  ],
  [
    'blocking',
    whole(
      `(?:${QUALIFIER} )*blocking (?:side )?${PROBLEMS}${NUMBER}`,
      '阻[塞断]性?的?(?:侧|旁支|支线|次要)?(?:问题|项)',
    ),
  ],
  [
    'queued',
    whole(
      `(?:${QUALIFIER} )*(?:queued|non ?blocking)(?: non ?blocking)?(?: side)?(?: (?:${PROBLEMS}|items?|notes?|follow ups?))?${NUMBER}`,
      '(?:排队|非阻[塞断]|延后|待办)性?的?(?:侧|旁支|支线|次要)?(?:问题|项)',
    ),
  ],
];

/** The first match decides, so "Resolved Findings" is history before it is findings. */
const OTHERS: [Role, RegExp][] = [
  [
    'queued',
    holding(
      '^queued, non ?blocking, ^minor, nits?, ^optional, ^follow ups?, residual risks?, ^suggestions?, 非阻塞, 次要, 可选',
    ),
  ],
  [
    'history',
    holding(`stagnation, history, circuit breaker, (?:previous|prior|earlier|last) (?:round |review )?(?:${PROBLEMS}|review),
      ^(?:resolved|fixed|closed), ${PROBLEMS} (?:resolved|fixed|closed), 停滞, 上一?轮, 已(?:修复|解决)`),
  ],
  [
    'findings',
    whole(
      `(?:${QUALIFIER} )*${PROBLEMS}(?: (?:and ${PROBLEMS}|found|identified|remaining|(?:ordered )?by \\w+|to fix|\\w+ completion))?`,
      `(?:\\w+ ){1,3}findings`,
      `${SEVERITY}(?: severity| priority)?|must fix|blocking|mainline|out of loop(?: ${PROBLEMS})?`,
      'what (?:is|s) (?:still )?(?:missing|wrong|not done)',
      `why (?:\\w+ ){0,4}(?:not complete|incomplete)`,
      '(?:主要|关键|严重|遗留|剩余|存在的|发现的|审查)?(?:问题|发现|缺陷)(?:清单|列表)?',
    ),
  ],
  [
    'steps',
    holding(`(?:implementation|repair|fix|action|remediation|execution|completion|recovery|round|directive|required) plan,
      (?:remaining|unfinished|incomplete|missing) (?:\\w+ )?(?:work|tasks|items), ^plan, action items?, next (?:steps?|round|actions?), directives?, instructions?, recommendations?, steps,
      (?:required|suggested|recommended|proposed) (?:\\w+ ){0,2}(?:fix(?:es)?|actions?|changes?|work|corrections?|implementation|follow up),
      ^fix$, ^remediation, 建议, 下一步, (?:修复|实施|实现|执行)(?:方案|计划|步骤), 行动项`),
  ],
  [
    'review',
    holding(
      '(?:implementation|code|detailed) (?:review|audit|assessment), classification, ^review$, 详细审查, 实现审查',
    ),
  ],
  [
    'aside',
    holding(`goal (?:alignment|tracker|completion), tracker, acceptance criteri(?:a|on), ac (?:status|progress|audit|coverage),
      ^(?:verified|accepted|confirmed|completed|positives?|strengths), what (?:\\w+ ){0,2}(?:verified|landed|works|checked|improved),
      verification, validation, (?:tests?|commands?|checks?) (?:run|results?), summary, verdict, conclusion, decision,
      assessment, drift, forgotten, deferred, deferrals, notes?, progress, status, scope, claims, bitlesson,
      结论, 验证, 总结, 目标对齐, 验收标准, 已完成`),
  ],
];

/** Longer than this, a heading makes a statement, and is more likely a finding than a label. */
const LABEL_WORDS = 7;
const STATEMENT = /\b(?:is|are|was|were|does|do|not|still|remains?|fails?|lacks?|has|have|never|missing|cannot)\b/;

/** Reads "Part 3: Mainline Gaps", "Blocking Side Issues: None." and the like. */
export function labelIn(line: string): Label | null {
  const text = line.replace(/^(?:part|section) [\dA-Z]{1,3}\s*[:.–—-]\s*|^[一二三四五六七八九十]、/i, '');
  const [head = ''] = text.slice(0, 120).split(/[:：\n]| [–—-] /);
  const rest = text.slice(head.length).replace(/^[\s:：–—-]+/, '');
  const words = wordsOf(head);
  const lane = LANES.find(([, pattern]) => pattern.test(words));
  if (lane) return { role: lane[0], isLane: true, rest };
  if (words.split(' ').length > LABEL_WORDS || (/\p{sc=Han}/u.test(words) && words.length > 12)) return null;
  if (STATEMENT.test(words) && !/^(?:what|why|missing) /.test(words)) return null;
  const other = OTHERS.find(([, pattern]) => pattern.test(words));
  return other ? { role: other[0], isLane: false, rest } : null;
}

const FIELD = whole(
  `(?:${anyOf('required, suggested, recommended, concrete, minimal, directive, proposed, expected, actual, observed, current, root, affected, relevant')} )*${anyOf(
    `evidence, impact, fix(?:es)?, repro(?:duction|ducer)?, cause, details?, locations?, files?, references?, refs, severity,
    status, results?, behaviou?r, expected, actual, observed, required, action, resolution(?: path)?, context, problem, issue, risk,
    why(?: \\w+){0,5}, examples?, (?:blocking|blocked|affected|target) acs?, classification, lane, consequence, verification, validation,
    tests?, plan requirement, claim, reality, notes?`,
  )}`,
  '证据|影响|位置|原因|状态|复现|修复|要求|说明',
);

/** Whether a line opens one part of a finding, such as "Evidence:", rather than a finding. */
export function isField(line: string): boolean {
  const [head = ''] = line.slice(0, 120).split(/[:：\n]/);
  return FIELD.test(wordsOf(head)) || (labelIn(line)?.role === 'steps' && /^[^.]*(?:[:：]|$)/.test(line));
}
