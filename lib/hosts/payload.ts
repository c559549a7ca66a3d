import { agentId } from './agent.ts';

/** What a host says on a hook's stdin, in one shape for all of them. */
export interface Payload {
  agent: string | null;
  cwd: string | null;
  event: string | null;
  /** Work that is still running, in words. */
  background: string | null;
  tool: ToolCall;
}

export interface ToolCall {
  /** The file that an edit tool would write. */
  file: string | null;
  /** A shell command, or the text of a patch. */
  command: string | null;
  /** Where the command would run, if not in `cwd`. */
  dir: string | null;
}

const ENDED = ['completed', 'failed', 'killed', 'stopped', 'cancelled'];

function fields(value: unknown): Record<string, unknown> {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
}

function text(value: unknown): string | null {
  return typeof value === 'string' && value !== '' && !value.includes('\0') ? value : null;
}

function backgroundOf(tasks: unknown): string | null {
  const running = (Array.isArray(tasks) ? tasks : [])
    .map(fields)
    .filter(({ status }) => !ENDED.includes(text(status) ?? ''));
  const names = running.map((task) => text(task.description) ?? text(task.command) ?? 'a background task');
  return names.join('; ').slice(0, 300) || null;
}

function parseOrNull(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return null;
  }
}

/** Never fails: whatever is missing or malformed is null, and the hook decides from the files. */
export function parsePayload(json: string): Payload {
  const payload = fields(parseOrNull(json));
  const input = fields(payload.tool_input);
  return {
    agent: agentId(payload.session_id),
    cwd: text(payload.cwd),
    event: text(payload.hook_event_name),
    background: backgroundOf(payload.background_tasks),
    tool: {
      file: text(input.file_path) ?? text(input.notebook_path),
      command: text(input.command),
      dir: text(input.dir_path) ?? text(input.workdir),
    },
  };
}
