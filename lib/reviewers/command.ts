import { rateLimitOfCommand } from '../agents/failure.ts';
import { runShell } from '../process/run.ts';
import { outageOf, type Reviewer, runOptions, succeeded } from './reviewer.ts';

/** Any shell command: the prompt on stdin, the JSON on stdout. */
export const command: Reviewer = async (request) => {
  const { id, round, reviewer } = request.session;
  const env = { RLCR_SESSION: id, RLCR_ROUND: String(round), RLCR_MODEL: reviewer.model, RLCR_EFFORT: reviewer.effort };
  const finished = await runShell(reviewer.command ?? '', runOptions(request, env));
  return succeeded(finished)
    ? { kind: 'answer', text: finished.stdout }
    : outageOf(finished, request, rateLimitOfCommand(finished));
};
