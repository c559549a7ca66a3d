import type { Agent } from './agent.ts';
import { claude } from './claude.ts';
import { codex } from './codex/index.ts';
import { copilot } from './copilot.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode/index.ts';

/** Each under the name of its program. `run` takes the first that is installed. */
export const AGENTS = { claude, codex, gemini, copilot, opencode } satisfies Record<string, Agent>;

export type AgentName = keyof typeof AGENTS;

export const AGENT_NAMES = Object.keys(AGENTS) as AgentName[];

export function isAgentName(name: string): name is AgentName {
  return Object.hasOwn(AGENTS, name);
}

/** The agents that can be held read-only. Codex leads, so that by default one model does not review its own work. */
export const REVIEWING_AGENTS = [...new Set(['codex' as const, ...AGENT_NAMES])].filter(
  (name) => AGENTS[name].reviewer,
);
