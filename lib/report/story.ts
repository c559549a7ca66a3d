import type { CriterionStatus, Locus, Severity, Usage } from '../../schemas/review.ts';
import type { ExitReason, Finding, Outcome, ScenarioRow, Session } from '../../schemas/session.ts';
import { describeExit } from '../loop/endings/describe.ts';
import { listed, short } from '../loop/text/wording.ts';
import { costOf, secondsBetween } from './figures.ts';
import { blockersAfter, criteriaOf, lifeOf } from './life.ts';
import { waysOn } from './ways-on.ts';

export type Tone = 'good' | 'warn' | 'bad' | 'plain';

/**
 * What a report tells of one session, ours or another tool's. Whatever is left out is not shown.
 * Every string is plain text, and may be hostile: the renderers escape it.
 */
export interface Story {
  id: string;
  title: string;
  /** How it stands, in a word or two: `complete`, `impasse`, `active`. */
  verdict: string;
  tone: Tone;
  /** The same in a sentence. */
  sentence: string;
  /** The cause in someone else's words, shown as a block. */
  detail?: string;
  /** Mode, branch, reviewer, folder and the like. */
  facts?: { label: string; value: string }[];
  /** What a reader must know to trust the rest, such as a state file that was cut off. */
  notes?: string[];
  /** The first is the usual one. One with no commands is advice. */
  ways_on?: WayOn[];
  /** In order. Their numbers may have gaps. */
  rounds: StoryRound[];
  findings: StoryFinding[];
  criteria?: StoryCriterion[];
  scenarios?: Omit<ScenarioRow, 'scenario'>[];
  waivers?: Session['waivers'];
  budgets?: Session['budgets'];
  cost?: Cost;
  lineage?: StoryLineage;
}

export interface WayOn {
  advice: string;
  commands: string[];
}

export interface Cost {
  reviewer_calls: number;
  usage: Usage | null;
}

export interface StoryRound {
  round: number;
  /** Null where there is no telling, as after a review that failed. */
  outcome: Outcome | null;
  /** `none`: the round ended without one. `failed`: the reviewer did not review. */
  review: 'read' | 'none' | 'failed' | 'unreadable';
  /** Blockers that the round left standing, or null when that is not known. */
  blockers: number | null;
  /** Its review was spent after an impasse. */
  wasted?: boolean;
  note?: string;
  head?: string;
  seconds?: number;
  scenarios?: { live: number; carried: number; failing: number };
  usage?: Usage | null;
}

/** `dropped`: the reviews stopped raising it, and gave no ruling. */
export type FindingState = Finding['status'] | 'partly-fixed' | 'dropped';

/** A state holds from its round until the next change. A null round is an earlier session. */
export interface Change<State> {
  round: number | null;
  state: State;
}

export interface StoryFinding {
  id: string;
  title: string;
  /** Oldest first. The first change raises it, and the last says how it stands. A state may be repeated. */
  life: Change<FindingState>[];
  severity?: Severity;
  locus?: Locus;
  criterion?: string | null;
  fix_paths?: string[];
  detail?: string;
  /** The latest word on it. */
  note?: string;
}

export type CriterionState = CriterionStatus | 'waived' | 'unjudged';

export interface StoryCriterion {
  id: string;
  text: string;
  status: CriterionState;
  life: Change<CriterionState>[];
  evidence?: string;
}

export interface StoryLineage {
  source: string | null;
  verdict: string | null;
  reason: string;
  inherited_commits: string[];
  off_loop_commits: string[];
  readings: { question: string; pass: boolean; reason: string }[];
}

const TONES: Record<ExitReason, Tone> = {
  complete: 'good',
  impasse: 'bad',
  stalled: 'bad',
  rejected: 'bad',
  'budget-exhausted': 'warn',
  'reviewer-unavailable': 'warn',
  paused: 'plain',
  cancelled: 'plain',
};

export function standingOf(session: Session): Pick<Story, 'verdict' | 'tone' | 'sentence' | 'detail'> {
  const { exit, phase, round } = session;
  if (exit) {
    return {
      verdict: exit.reason,
      tone: TONES[exit.reason],
      sentence: describeExit(session, exit),
      detail: exit.detail,
    };
  }
  const sentence =
    phase === 'finalize' ? 'The review passed, and the work is being finalized.' : `Round ${round} is under way.`;
  return { verdict: 'active', tone: 'plain', sentence };
}

function factsOf({
  plan,
  mode,
  branch,
  base,
  head,
  reviewer,
  started_at,
  locks,
  lock_semantic,
}: Session): Story['facts'] {
  const locked = locks.filter(({ sha256 }) => sha256 !== null).map(({ path }) => path);
  return Object.entries({
    Plan: plan.path,
    Mode: mode,
    Branch: branch ?? 'a detached HEAD',
    Commits: `${short(base)}..${short(head)}`,
    Reviewer: [reviewer.name, reviewer.model, reviewer.effort].filter(Boolean).join(', '),
    Started: `${started_at.slice(0, 16).replace('T', ' ')} UTC`,
    [`Locked as ${lock_semantic}`]: listed(locked, 5),
  }).map(([label, value]) => ({ label, value }));
}

function roundsOf({ rounds, findings, started_at }: Session): StoryRound[] {
  return rounds.map((record, at) => ({
    round: record.round,
    outcome: record.outcome,
    review: record.reviewed ? 'read' : 'none',
    blockers: blockersAfter(record, findings),
    note: record.budget === 'discovery' ? 'charged to discovery' : undefined,
    head: record.head,
    seconds: secondsBetween(rounds[at - 1]?.ended_at ?? started_at, record.ended_at),
    scenarios: record.scenarios,
    usage: record.usage,
  }));
}

function lineageOf({ lineage, last_review, 're-acceptance': inherited }: Session): StoryLineage | undefined {
  if (!lineage || !inherited) return undefined;
  const { source_session, inherited_commits, off_loop_commits } = inherited;
  const answers = last_review?.readings;
  const readings = answers
    ? [
        { question: 'The inherited work meets the goal', ...answers.inherited },
        { question: 'Nothing since is a regression', ...answers.regression },
      ]
    : [];
  const { verdict, reason } = lineage;
  return { source: source_session, verdict, reason, inherited_commits, off_loop_commits, readings };
}

export interface Telling {
  /** How this installation is called from a shell. */
  cli: string;
  /** The session that went on from this one, which leaves nothing to recover here. */
  successor?: string;
}

export function storyOf(session: Session, { cli, successor }: Telling): Story {
  const { id, plan, exit, findings, scenarios, waivers, budgets } = session;
  const unreviewed = exit?.unreviewed ?? [];
  return {
    id,
    title: plan.title || plan.path,
    ...standingOf(session),
    facts: factsOf(session),
    notes: [
      ...(unreviewed.length > 0 ? [`Claimed fixed but not reviewed, and so still open: ${listed(unreviewed)}.`] : []),
      ...(successor ? [`Session ${successor} went on from this one.`] : []),
    ],
    ways_on: successor ? [] : waysOn(session, cli),
    rounds: roundsOf(session),
    findings: findings.map((finding) => {
      const { id, title, severity, locus, criterion, fix_paths, detail, note } = finding;
      return { id, title, severity, locus, criterion, fix_paths, detail, note, life: lifeOf(finding, session) };
    }),
    criteria: criteriaOf(session),
    scenarios,
    waivers,
    budgets,
    cost: costOf(session),
    lineage: lineageOf(session),
  };
}
