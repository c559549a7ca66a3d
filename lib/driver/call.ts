import { join } from 'node:path';
import type { Usage } from '../../schemas/review.ts';
import type { Session } from '../../schemas/session.ts';
import type { Report, Task } from '../agents/agent.ts';
import { withTask } from '../agents/call.ts';
import type { Failure } from '../agents/failure.ts';
import { UNDER_RUN } from '../agents/roles.ts';
import { asDuration } from '../loop/run/limits.ts';
import type { Setback } from '../loop/run/setbacks.ts';
import type { Mark } from '../process/descendants.ts';
import { Lines } from '../process/lines.ts';
import { LONGEST_TIMER_MS, run, type Stream } from '../process/run.ts';
import { roundFile } from '../store/layout.ts';
import { summaryFile, transcriptFile } from './files.ts';
import type { Follower, Implementer } from './implementer.ts';
import type { Job } from './job.ts';
import { NO_USAGE } from './meter.ts';
import { Transcript } from './transcript.ts';

/** Far more than a day's work prints. A program that prints in a loop is never silent, and must end somehow. */
const FLOOD = { bytes: 256 * 1024 * 1024, lines: 2_000_000 };
const STUCK_POLL_MS = 1000;

/** Every process of a work tree's implementer carries this, which is how those of a killed run are found. */
export function markOf(root: string): Mark {
  return { name: UNDER_RUN, value: root };
}

function environmentOf(root: string, session: Session): NodeJS.ProcessEnv {
  return {
    RLCR_SESSION: session.id,
    RLCR_ROUND: String(session.round),
    RLCR_CONTRACT: join(root, roundFile(session, 'contract')),
    RLCR_SUMMARY: join(root, summaryFile(session)),
    // Some agents take their folder from this, not from the system.
    PWD: root,
  };
}

function setbackOf(
  { title, login, refused }: Implementer,
  { kind, message, retryAfter }: Failure,
  code: number | null,
): Setback {
  const happened: Record<Failure['kind'], string> = {
    'rate-limit': `is rate limited${retryAfter ? ` for ${asDuration(retryAfter)}` : ''}.`,
    login: `is not logged in. ${login}`,
    refused,
    error: code === null ? 'was killed.' : `exited with code ${code}.`,
  };
  return { kind, cause: `${title} ${happened[kind]}\n${message}`.trim(), retryAfter };
}

function usageSince(before: Usage, now: Usage): Usage {
  return {
    input_tokens: now.input_tokens - before.input_tokens,
    output_tokens: now.output_tokens - before.output_tokens,
    cost_usd: now.cost_usd === null ? null : now.cost_usd - (before.cost_usd ?? 0),
  };
}

/** Passes on what is new in each report of a call. */
function relay({ meter, emit }: Job): (report: Report) => void {
  let [shown, counted] = ['', NO_USAGE];
  return ({ activity, usage = counted }) => {
    if (activity !== shown) emit({ event: 'activity', text: activity });
    if (usage !== counted) emit({ event: 'usage', spent: meter.add(usageSince(counted, usage)) });
    [shown, counted] = [activity, usage];
  };
}

/** The agent did not end by itself. With no setback given, its report says what it was stuck on. */
class Cut extends Error {
  readonly setback: Setback | null;

  constructor(setback: Setback | null) {
    super(setback?.cause);
    this.setback = setback;
  }
}

/** Cuts a call that goes silent, floods or is stuck. Tell it of all output. */
function watchdog({ title }: Implementer, follower: Follower, silenceSeconds: number, cut: (why: Cut) => void) {
  const total = { bytes: 0, lines: 0 };
  const silent = `${title} was silent for ${asDuration(silenceSeconds)} (run.max_silence), and was ended.`;
  const silence = setTimeout(
    () => cut(new Cut(follower.report.failure ? null : { kind: 'silence', cause: silent })),
    Math.min(silenceSeconds * 1000, LONGEST_TIMER_MS),
  );
  const poll = setInterval(() => follower.isStuck && cut(new Cut(null)), STUCK_POLL_MS);
  return {
    heard(bytes: number, lines: number): void {
      silence.refresh();
      total.bytes += bytes;
      total.lines += lines;
      if (total.bytes > FLOOD.bytes || total.lines > FLOOD.lines)
        cut(new Cut({ kind: 'flood', cause: `${title} flooded its output, and was ended.` }));
    },
    stop(): void {
      clearTimeout(silence);
      clearInterval(poll);
    },
  };
}

export interface Assignment {
  implementer: Implementer;
  session: Session;
  prompt: string;
  /** Aborting it ends the agent, and the call rejects with the reason. */
  controller: AbortController;
}

async function call(job: Job, assignment: Assignment, task: Task, transcript: Transcript): Promise<Setback | null> {
  const { implementer, session, prompt, controller } = assignment;
  const { root } = job.repo;
  const { argv, env } = implementer.launch(task);
  const [follower, passOn] = [implementer.follow(task), relay(job)];
  const dog = watchdog(implementer, follower, job.meter.limits.silenceSeconds, (why) => controller.abort(why));
  const streams = { stdout: new Lines(), stderr: new Lines() };
  const onOutput = (chunk: Buffer, stream: Stream): void => {
    const lines = streams[stream].add(chunk);
    dog.heard(chunk.length, lines.length);
    for (const line of lines) passOn(follower.hear(line));
    transcript.add(chunk);
  };
  const ending = await run(argv, {
    cwd: root,
    env: { ...env, ...environmentOf(root, session) },
    input: prompt,
    mark: markOf(root),
    timeoutSeconds: Number.POSITIVE_INFINITY,
    signal: controller.signal,
    onOutput,
  })
    .catch((error: unknown) => ({ code: null, stderr: '', error }))
    .finally(dog.stop);
  // What it spent counts, however it ended.
  for (const lines of Object.values(streams)) follower.hear(lines.rest());
  const report = follower.finish(ending);
  passOn(report);
  if ('error' in ending) {
    if (!(ending.error instanceof Cut)) throw ending.error;
    if (ending.error.setback) return ending.error.setback;
  }
  return report.failure && setbackOf(implementer, report.failure, ending.code);
}

/** Runs one fresh agent to its end. Null says only that it met no setback: the repository tells what it did. */
export async function callImplementer(job: Job, assignment: Assignment): Promise<Setback | null> {
  const { implementer, session } = assignment;
  const transcript = new Transcript(join(job.repo.root, transcriptFile(session)));
  const choices = { model: implementer.choice.agent_model, maxCost: job.meter.dollarsLeft };
  try {
    transcript.add(`[rlcr-check: ${implementer.title} starts at ${new Date().toISOString()}]\n`);
    return await withTask(job.repo, choices, (task) => call(job, assignment, task, transcript));
  } finally {
    transcript.close();
  }
}
