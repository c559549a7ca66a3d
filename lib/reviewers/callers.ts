import type { ReviewerName } from '../../schemas/reviewer.ts';
import type { Agent, ReviewerLaunch, Task } from '../agents/agent.ts';
import { Listener, withScratch } from '../agents/call.ts';
import { AGENTS, isAgentName } from '../agents/table.ts';
import { Lines } from '../process/lines.ts';
import { type Finished, run, type Stream } from '../process/run.ts';
import { command } from './command.ts';
import { type Call, outageOf, type Reply, runOptions, succeeded } from './reviewer.ts';
import { answerSchema } from './wire.ts';

const STUCK_POLL_MS = 1000;

/** Runs the CLI to its end, or until it is plain that it only sleeps on a failure. */
async function follow({ argv, env, ...elsewhere }: ReviewerLaunch, call: Call, listener: Listener): Promise<Finished> {
  const streams = { stdout: new Lines(), stderr: new Lines() };
  const onOutput = (chunk: Buffer, stream: Stream): void => {
    for (const line of streams[stream].add(chunk)) listener.hear(line);
  };
  const stuck = new AbortController();
  const poll = setInterval(() => listener.isStuck && stuck.abort(), STUCK_POLL_MS);
  const signal = AbortSignal.any([stuck.signal, call.signal ?? []].flat());
  try {
    return await run(argv, { ...runOptions(call, env), ...elsewhere, onOutput, signal });
  } catch (error) {
    if (error !== stuck.signal.reason) throw error;
    return { code: null, stdout: '', stderr: '', timedOut: false };
  } finally {
    clearInterval(poll);
    for (const lines of Object.values(streams)) listener.hear(lines.rest());
  }
}

/** Has an agent CLI review, held read-only. */
async function reviewByAgent(agent: Agent, task: Task, call: Call): Promise<Reply> {
  const launch = agent.reviewer?.(task, { prompt: call.prompt, answerSchema });
  if (!launch) throw new Error(`${agent.title} cannot review.`);
  const listener = new Listener(agent, task);
  const finished = await follow(launch, call, listener);
  const { answer, usage, failure } = listener.finish(finished);
  if (failure || !succeeded(finished)) return { ...outageOf(finished, call, failure), usage };
  if (answer || usage) return { kind: 'answer', text: answer, usage };
  return outageOf(finished, call, { kind: 'error', message: `It printed no result.\n${finished.stderr}` });
}

/** Makes one call to `call.session.reviewer`, which is an agent or a command. */
export function callReviewer(call: Call): Promise<Reply> {
  const { name, model, effort } = call.session.reviewer;
  if (!isAgentName(name)) return command(call);
  const { root, commonDir } = call.repo;
  const gitDirs = commonDir ? [commonDir] : [];
  return withScratch((scratch) => reviewByAgent(AGENTS[name], { root, gitDirs, scratch, model, effort }, call));
}

/** Whether a prompt may leave things on disk. A command may be no more than a call to an API. */
export function canReadFiles(name: ReviewerName): boolean {
  return isAgentName(name);
}
