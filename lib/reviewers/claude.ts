import * as z from 'zod';
import type { Usage } from '../../schemas/review.ts';
import { run } from '../process/run.ts';
import { outageOf, type Reviewer, runOptions, succeeded } from './reviewer.ts';
import { answerSchema, jsonLines } from './wire.ts';

const READ_ONLY = ['--tools', 'Read,Grep,Glob', '--permission-mode', 'dontAsk'];
/** No hooks, CLAUDE.md, skills, project settings or MCP servers: the implementer can edit them all. */
const UNSTEERED = ['--safe-mode', '--setting-sources', 'user', '--strict-mcp-config'];
/** A user's `verbose` setting would turn the result into a list of events. */
const ONE_RESULT = ['--output-format', 'json', '--settings', '{"verbose":false}', '--no-session-persistence'];

const ENVIRONMENT = {
  CLAUDE_CODE_MAX_RETRIES: '2',
  // Otherwise an @path in the implementer's summary attaches that file, even from outside the repository.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
};

const tokens = z.number().catch(0);
const result = z.object({
  type: z.literal('result'),
  is_error: z.boolean().catch(false),
  result: z.string().catch(''),
  errors: z.array(z.string()).catch([]),
  structured_output: z.unknown().optional(),
  total_cost_usd: z.number().nullable().catch(null),
  usage: z
    .object({
      input_tokens: tokens,
      cache_creation_input_tokens: tokens,
      cache_read_input_tokens: tokens,
      output_tokens: tokens,
    })
    .optional(),
});

function usageOf({ usage, total_cost_usd }: z.infer<typeof result>): Usage | undefined {
  if (!usage) return undefined;
  const input_tokens = usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;
  return { input_tokens, output_tokens: usage.output_tokens, cost_usd: total_cost_usd };
}

export const claude: Reviewer = async (call) => {
  const { model, effort } = call.session.reviewer;
  const argv = [
    ...['claude', '-p', '--json-schema', answerSchema(), ...READ_ONLY, ...UNSTEERED, ...ONE_RESULT],
    ...(model ? ['--model', model] : []),
    ...(effort ? ['--effort', effort] : []),
  ];
  const finished = await run(argv, runOptions(call, ENVIRONMENT));
  const last = jsonLines(finished.stdout, result).at(-1);
  if (!last) return outageOf(finished, call, succeeded(finished) ? `It printed no result.\n${finished.stderr}` : '');
  const usage = usageOf(last);
  // An API error comes as subtype "success", and so does a model that never gave the structured answer.
  if (last.is_error || !succeeded(finished))
    return { ...outageOf(finished, call, [last.result, ...last.errors].join('\n')), usage };
  return { kind: 'answer', text: last.structured_output ? JSON.stringify(last.structured_output) : last.result, usage };
};
