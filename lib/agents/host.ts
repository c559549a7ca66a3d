export type HookName = 'stop' | 'pre-tool' | 'session-start';

/** Why a tool call should not go ahead. */
export interface Objection {
  /** `operator`: the call is right if the user wants it. `never`: it can only break the session. */
  allowed: 'operator' | 'never';
  reason: string;
}

/** How an agent runs our hooks in its own chats. */
export interface Host {
  /** Shared with the team. */
  settingsFile: string;
  /** The user's own settings, where the host needs a second copy of the hooks. */
  localSettingsFile?: string;
  skillsDir: string;
  /** What the user types to start a loop. */
  startWith: string;
  events: Record<HookName, string>;
  /** Matches the tools that edit files or run commands. */
  guardedTools: string;
  timeoutUnitsPerSecond: number;
  refuse(objection: Objection): object;
}

/** Claude Code's names, which other hosts have taken over. */
export const COMMON_EVENTS = { stop: 'Stop', 'pre-tool': 'PreToolUse', 'session-start': 'SessionStart' };

export function permission(permissionDecision: 'ask' | 'deny', permissionDecisionReason: string): object {
  return { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision, permissionDecisionReason } };
}
