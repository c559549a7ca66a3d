/** The agent session whose shell this is, where the host says. */
export function callingAgent(env: NodeJS.ProcessEnv = process.env): string | null {
  return env.CODEX_SESSION_ID || env.CLAUDE_CODE_SESSION_ID || null;
}
