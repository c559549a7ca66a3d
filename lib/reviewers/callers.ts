import type { ReviewerName } from '../../schemas/reviewer.ts';
import type { Agent, Task } from '../agents/agent.ts';
import { Listener, withScratch } from '../agents/call.ts';
import { AGENTS, isAgentName } from '../agents/table.ts';
import { run } from '../process/run.ts';
import { command } from './command.ts';
import { type Call, outageOf, type Reply, runOptions, succeeded } from './reviewer.ts';
import { answerSchema } from './wire.ts';

/** Has an agent CLI review, held read-only. */
async function reviewByAgent(agent: Agent, task: Task, call: Call): Promise<Reply> {
  const launch = agent.reviewer?.(task, { prompt: call.prompt, answerSchema: answerSchema() });
  if (!launch) throw new Error(`${agent.title} cannot review.`);
  const { argv, env, ...elsewhere } = launch;
  const listener = new Listener(agent, task);
  const finished = await run(argv, { ...runOptions(call, env), ...elsewhere });
  for (const line of `${finished.stderr}\n${finished.stdout}`.split('\n')) listener.hear(line);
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
