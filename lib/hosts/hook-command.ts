import { type HookName, SHIM } from '../agents/host.ts';
import type { HostName } from './hosts.ts';

/**
 * The same on every machine and in every release, since Codex withdraws its trust from a hook that changes.
 * It looks upward for an open session with shell builtins, so that with none it costs next to nothing, and it reads
 * its input either way, since a host may count a broken pipe as a failure.
 * It names no variable that an environment has: Gemini would expand that when it loads the settings.
 */
const FIND_AND_RUN = [
  'until [ -e .rlcr/sessions/open.json ] || [ . -ef .. ]; do cd -P .. || break; done',
  `[ -e .rlcr/sessions/open.json ] && rlcr_shim=$(git rev-parse --git-common-dir 2>/dev/null)/${SHIM} && [ -f "$rlcr_shim" ] && exec sh "$rlcr_shim" "$@"`,
  'exec cat >/dev/null',
].join('; ');

export function hookCommand(host: HostName, hook: HookName): string {
  return `sh -c '${FIND_AND_RUN}' rlcr-check hook ${hook} --host ${host}`;
}

export function mentionsOurHooks(bytes: Buffer | null): boolean {
  return bytes?.includes(SHIM) ?? false;
}
