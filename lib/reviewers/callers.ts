import type { ReviewerName } from '../../schemas/reviewer.ts';
import { Listener, withTask } from '../agents/call.ts';
import { AGENTS, type AgentName, isAgentName } from '../agents/table.ts';
import { run } from '../process/run.ts';
import { command } from './command.ts';
import { type Call, outageOf, type Reply, runOptions, succeeded } from './reviewer.ts';
import { answerSchema } from './wire.ts';

/** Has an agent CLI review, held read-only. */
function reviewByAgent(name: AgentName, call: Call): Promise<Reply> {
  const agent = AGENTS[name];
  const { model, effort } = call.session.reviewer;
  return withTask(call.repo, { model, effort }, async (task) => {
    const launch = agent.reviewer?.(task, answerSchema());
    if (!launch) throw new Error(`${agent.title} cannot review.`);
    const listener = new Listener(agent, task);
    const finished = await run(launch.argv, runOptions(call, launch.env));
    for (const line of finished.stdout.split('\n')) listener.hear(line);
    const { answer, usage, failure } = listener.finish(finished);
    if (failure || !succeeded(finished)) return { ...outageOf(finished, call, failure), usage };
    if (answer || usage) return { kind: 'answer', text: answer, usage };
    return outageOf(finished, call, { kind: 'error', message: `It printed no result.\n${finished.stderr}` });
  });
}

/** Makes one call to `call.session.reviewer`, which is an agent or a command. */
export function callReviewer(call: Call): Promise<Reply> {
  const { name } = call.session.reviewer;
  return isAgentName(name) ? reviewByAgent(name, call) : command(call);
}

/** Whether a prompt may leave things on disk. A command may be no more than a call to an API. */
export function canReadFiles(name: ReviewerName): boolean {
  return isAgentName(name);
}

export const REVIEWERS = { codex: callReviewer, claude: callReviewer, command: callReviewer };
