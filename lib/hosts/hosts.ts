/** All that differs between the agents that can host a loop. */

export type HostName = 'claude' | 'codex' | 'gemini';
export type HookName = 'stop' | 'pre-tool' | 'session-start';

/** Why a tool call should not go ahead. */
export interface Objection {
  /** `operator`: the call is right if the user wants it. `never`: it can only break the session. */
  allowed: 'operator' | 'never';
  reason: string;
}

export interface Host {
  title: string;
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

const EVENTS = { stop: 'Stop', 'pre-tool': 'PreToolUse', 'session-start': 'SessionStart' };

function permission(permissionDecision: 'ask' | 'deny', permissionDecisionReason: string): object {
  return { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision, permissionDecisionReason } };
}

export const HOSTS: Record<HostName, Host> = {
  claude: {
    title: 'Claude Code',
    settingsFile: '.claude/settings.json',
    // Started in a subfolder, Claude loads only this one. A command that is in both files runs once.
    localSettingsFile: '.claude/settings.local.json',
    skillsDir: '.claude/skills',
    startWith: '/rlcr-start <plan>',
    events: EVENTS,
    guardedTools: 'Write|Edit|MultiEdit|NotebookEdit|Bash',
    timeoutUnitsPerSecond: 1,
    refuse: ({ allowed, reason }) => permission(allowed === 'operator' ? 'ask' : 'deny', reason),
  },
  codex: {
    title: 'Codex',
    settingsFile: '.codex/hooks.json',
    skillsDir: '.agents/skills',
    startWith: '$rlcr-start <plan>',
    events: EVENTS,
    guardedTools: 'apply_patch|Write|Edit|Bash',
    timeoutUnitsPerSecond: 1,
    // Codex counts "ask" as a failed hook, and runs the tool.
    refuse: ({ reason }) => permission('deny', reason),
  },
  gemini: {
    title: 'Gemini CLI',
    settingsFile: '.gemini/settings.json',
    skillsDir: '.agents/skills',
    startWith: 'Use the rlcr-start skill on <plan>',
    events: { stop: 'AfterAgent', 'pre-tool': 'BeforeTool', 'session-start': 'SessionStart' },
    guardedTools: 'write_file|replace|run_shell_command',
    timeoutUnitsPerSecond: 1000,
    // A headless Gemini waits for ever on "ask".
    refuse: ({ reason }) => ({ decision: 'deny', reason }),
  },
};

export const HOST_NAMES = Object.keys(HOSTS) as HostName[];

export function isHostName(name: string): name is HostName {
  return Object.hasOwn(HOSTS, name);
}
