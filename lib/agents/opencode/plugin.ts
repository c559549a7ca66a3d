import type { HookName } from '../host.ts';

/** A plugin that asks the guard, with the payload that the other hosts send. Nothing in OpenCode can block a stop. */
export function pluginSource(commandFor: (hook: HookName) => string): string {
  return `// Written by rlcr-check init, which also updates it. It does nothing while no session is open.
import { spawnSync } from 'node:child_process';

const GUARD = ${JSON.stringify(commandFor('pre-tool'))};
const GUARDED_TOOLS = ['bash', 'edit', 'multiedit', 'write', 'patch', 'apply_patch'];

export const RlcrCheck = async ({ directory }) => ({
  'tool.execute.before': async ({ tool, sessionID }, { args }) => {
    if (!GUARDED_TOOLS.includes(tool)) return;
    const input = JSON.stringify({ session_id: sessionID, cwd: directory, tool_name: tool, tool_input: args });
    const { stdout } = spawnSync('sh', ['-c', GUARD], { cwd: directory, input, encoding: 'utf8' });
    const { reason } = JSON.parse(stdout || '{}');
    if (reason) throw new Error(reason);
  },
});
`;
}
