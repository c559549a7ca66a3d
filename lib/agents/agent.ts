import type { Usage } from '../../schemas/review.ts';
import type { Failure } from './failure.ts';
import type { Host, Place } from './host.ts';
import type { Fields } from './json.ts';

/**
 * All that is known of one agent CLI. It describes and starts nothing itself.
 * The guard loads every agent before a tool call, so they import no library.
 */
export interface Agent {
  title: string;
  /** The npm package. Its program has the agent's name in the table. */
  package: string;
  /** How to log in, as a sentence. */
  login: string;
  reportsDollars: boolean;
  /** What an implementer may do, in words for the user. */
  permissions: string;
  /** The narrowest call in which it can edit, test and commit. */
  implementer(task: Task): Launch;
  /** A call that can only read, and loads as little from the repository as the CLI allows. Absent if it has none. */
  reviewer?(task: Task, question: Question): ReviewerLaunch;
  reader(task: Task): Reader;
  /** Absent if it has no hooks. */
  host?: Host;
}

export interface Task extends Place {
  /** An empty folder outside the repository, which lasts as long as the call. */
  scratch: string;
  model?: string;
  effort?: string;
  /** Dollars left to spend, for a CLI that can stop itself. */
  maxCost?: number;
}

/** The prompt goes to stdin. */
export interface Launch {
  argv: string[];
  env?: Record<string, string>;
}

export interface Question {
  prompt: string;
  /** The JSON Schema of the answer, for a CLI that can hold the model to one. A strict one has no optional key. */
  answerSchema(form: { strict: boolean }): string;
}

export interface ReviewerLaunch extends Launch {
  /** Where it starts, if not in the work tree. */
  cwd?: string;
  /** What goes to stdin, if not the prompt as it is. */
  input?: string;
}

/** What is known of a call so far. */
export interface Report {
  /** What it is doing: the last tool call or remark. Untrusted text, of any length. */
  activity: string;
  /** Its last message, or its structured answer as JSON. */
  answer: string;
  usage: Usage | undefined;
  /** While the call runs, a failure that the CLI is retrying. It is cleared when the model answers. */
  failure: Failure | null;
}

export interface Exit {
  code: number | null;
  stderr: string;
}

/** Each method gives what has changed. */
export interface Reader {
  /** One line of output that is a JSON object with a `type`. */
  hear(event: Fields, soFar: Report): Partial<Report> | undefined;
  /** Any other line, of stdout or stderr. */
  overhear?(line: string): Partial<Report> | undefined;
  /** What only an exit code, stderr or a side file tells. */
  finish?(exit: Exit, soFar: Report): Partial<Report>;
}
