/** An id that names one chat. What a script makes of a missing value names nobody. */
export function agentId(value: unknown): string | null {
  return typeof value === 'string' && !['', 'null', 'undefined'].includes(value.trim()) ? value : null;
}

/**
 * The chat whose shell this is, or null if that cannot be told, and then the first to stop claims the session.
 * Gemini's shell has no id, and one agent started from another has the variables of both.
 */
export function callingAgent(env: NodeJS.ProcessEnv = process.env): string | null {
  const ids = [env.CODEX_SESSION_ID, env.CLAUDE_CODE_SESSION_ID].flatMap((value) => agentId(value) ?? []);
  return ids.length === 1 && !env.GEMINI_CLI ? (ids[0] ?? null) : null;
}
