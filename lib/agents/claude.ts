import type { Usage } from '../../schemas/review.ts';
import type { Agent, Reader, Report } from './agent.ts';
import { addUsage, describeTool, option } from './common.ts';
import { type Failure, kindOfStatus, secondsUntil } from './failure.ts';
import { COMMON_EVENTS, permission } from './host.ts';
import { count, type Fields, fields, list, text } from './json.ts';

const HEADLESS = ['claude', '-p', '--output-format', 'stream-json', '--verbose'];
const READ_ONLY = ['--tools', 'Read,Grep,Glob', '--permission-mode', 'dontAsk'];
/** No hooks, CLAUDE.md, skills, project settings or MCP servers: the implementer can edit them all. */
const UNSTEERED = ['--safe-mode', '--setting-sources', 'user', '--strict-mcp-config'];

/** Otherwise an @path in a summary or a finding attaches that file, even from outside the repository. */
const NO_ATTACHMENTS = { CLAUDE_CODE_DISABLE_ATTACHMENTS: '1' };

const KINDS: Record<string, Failure['kind']> = {
  rate_limit: 'rate-limit',
  authentication_failed: 'login',
  billing_error: 'refused',
};

function tokensOf(usage: Fields): Usage {
  const cached = count(usage.cache_creation_input_tokens) + count(usage.cache_read_input_tokens);
  return {
    input_tokens: count(usage.input_tokens) + cached,
    output_tokens: count(usage.output_tokens),
    cost_usd: null,
  };
}

/** `usage` leaves out subagents, and the last call before a budget ends the run. `modelUsage` has them. */
function totalOf({ usage, modelUsage, total_cost_usd }: Fields): Usage {
  const models = list(Object.values(fields(modelUsage))).map((model) =>
    tokensOf({
      input_tokens: model.inputTokens,
      output_tokens: model.outputTokens,
      cache_creation_input_tokens: model.cacheCreationInputTokens,
      cache_read_input_tokens: model.cacheReadInputTokens,
    }),
  );
  const tokens = models.length > 0 ? models.reduce(addUsage) : tokensOf(fields(usage));
  return { ...tokens, cost_usd: typeof total_cost_usd === 'number' ? total_cost_usd : null };
}

function reader(): Reader {
  let [lastReply, errorClass] = ['', ''];
  let retryAfter: number | undefined;

  /** A reply comes as one event for each of its blocks, and each repeats the usage. */
  function hearReply({ message, error }: Fields, soFar: Report): Partial<Report> {
    const { id, content, usage } = fields(message);
    const [block = {}] = list(content);
    const isNew = text(id) !== lastReply;
    [lastReply, errorClass] = [text(id), text(error)];
    return {
      activity: text(block.text) || describeTool(block.name, block.input) || soFar.activity,
      usage: isNew ? addUsage(soFar.usage, tokensOf(fields(usage))) : soFar.usage,
    };
  }

  /** An API error comes as subtype "success", and so does a model that never gave the structured answer. */
  function hearResult(event: Fields): Partial<Report> {
    const { result, errors, structured_output, is_error, api_error_status } = event;
    const answer = structured_output ? JSON.stringify(structured_output) : text(result);
    const message = [result, errors].flat().map(text).join('\n').trim();
    const kind = KINDS[errorClass] ?? kindOfStatus(api_error_status);
    return { answer, usage: totalOf(event), failure: is_error ? { kind, message, retryAfter } : null };
  }

  return {
    hear(event, soFar) {
      const limit = fields(event.rate_limit_info);
      if (limit.status === 'rejected') retryAfter = secondsUntil(count(limit.resetsAt) * 1000);
      if (event.type === 'assistant') return hearReply(event, soFar);
      return event.type === 'result' ? hearResult(event) : undefined;
    },
  };
}

export const claude: Agent = {
  title: 'Claude Code',
  package: '@anthropic-ai/claude-code',
  login: 'Run "claude auth login", or set ANTHROPIC_API_KEY.',
  reportsDollars: true,
  permissions:
    'edits files in this work tree and runs any shell command, with no sandbox unless your settings have one',
  implementer: ({ model, maxCost }) => ({
    argv: [
      ...[...HEADLESS, '--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'],
      ...[...option('--model', model), ...option('--max-budget-usd', maxCost)],
    ],
    env: {
      ...NO_ATTACHMENTS,
      // Its own ten retries take three minutes, even for a wrong key.
      CLAUDE_CODE_MAX_RETRIES: '4',
      // A shell left in the background would keep the process alive after its result.
      CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
    },
  }),
  reviewer: ({ model, effort }, { answerSchema }) => ({
    argv: [
      ...[...HEADLESS, '--json-schema', answerSchema({ strict: false }), '--no-session-persistence'],
      ...[...READ_ONLY, ...UNSTEERED],
      ...[...option('--model', model), ...option('--effort', effort)],
    ],
    env: { ...NO_ATTACHMENTS, CLAUDE_CODE_MAX_RETRIES: '2' },
  }),
  reader,
  host: {
    hooks: {
      file: '.claude/settings.json',
      // Started in a subfolder, Claude loads only this one. A command that is in both files runs once.
      localFile: '.claude/settings.local.json',
      events: COMMON_EVENTS,
      guardedTools: 'Write|Edit|MultiEdit|NotebookEdit|Bash',
      timeoutUnitsPerSecond: 1,
      offSwitch: ['disableAllHooks', true],
    },
    skillsDir: '.claude/skills',
    startWith: '/rlcr-start <plan>',
    shell: { variable: 'CLAUDE_CODE_SESSION_ID', holdsChatId: true },
    refuse: ({ allowed, reason }) => permission(allowed === 'operator' ? 'ask' : 'deny', reason),
  },
};
