import type { Locus, Review } from '../../schemas/review.ts';
import type { Finding } from '../../schemas/session.ts';
import type { Repo } from '../git/repo.ts';
import type { Summary } from '../loop/paperwork/forms.ts';
import type { Problem } from '../loop/problem.ts';
import type { SessionFolder } from './session-folder.ts';

/** All that rlcr-check asks about another tool that runs this kind of loop. */
export interface OtherTool {
  /** As JSON has it. */
  name: string;
  title: string;
  /** The folders of a repository that hold its sessions, the usual one first. */
  homes: string[];
  /** Whether a folder that is no session of ours is one of its sessions. */
  recognises(folder: SessionFolder): boolean;
  read(folder: SessionFolder): Promise<OtherSession>;
  /** The session that its hooks act on in this work tree. */
  liveIn(root: string): LiveSession | null;
}

export interface OtherSession {
  /** In the words of `audit`: `active`, `complete`, `stopped`, `out of rounds`, `unknown` and so on. */
  ending: string;
  /** The plan's path from the repository root. */
  plan: string | null;
  base: string | null;
  /** What a model must know to read this tool's reviews. */
  conventions: string;
  /** In order. Each is read when it is reached. */
  rounds: Iterable<ProseRound>;
}

export type Verdict = 'complete' | 'stop' | 'continue';

/** A round whose review was written for people. */
export interface ProseRound {
  round: number;
  verdict: Verdict;
  /** The review, and the summary of the work that it judges. Null where the review cannot be opened. */
  texts: { review: string; summary: string | null } | null;
  /** Reads it with no model, given the ledger as the round before left it. */
  byPatterns(ledger: Finding[]): ProseReading;
}

export type ProseReading =
  /** The answer that a live reviewer would have given, and the ledger and summary to apply it with. */
  | { kind: 'answer'; review: Review; ledger: Finding[]; summary: Summary | null }
  /** The reviewer did not review. */
  | { kind: 'failed'; cause: string }
  | { kind: 'unread' };

export interface LiveSession {
  tool: OtherTool;
  /** From the repository root. */
  dir: string;
  ending: string;
  /** Null once the plan may change. `path` is null where the session names no plan. */
  lock: { path: string | null } | null;
  /** The shell command that ends it. */
  cancel: string;
  checkLock(repo: Repo, place: 'work tree' | 'index'): Promise<Problem[]>;
  /** How to go on in rlcr-check, called as `cli`, from an impasse over these findings. */
  wayOut(impasse: { locus: Locus; ids: string[] }, cli: string): Pick<Problem, 'code' | 'fix' | 'commands'>;
}
