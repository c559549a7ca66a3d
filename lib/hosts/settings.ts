import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { describeIssue } from '../authored/data.ts';
import { Refusal } from '../loop/problem.ts';
import { HOSTS, type HookName, type HostName } from './hosts.ts';

/** Adds our hooks to the text of a host's settings, or takes them out, and changes nothing else. */

const SHIM = 'rlcr/shims/agent-hook.sh';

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

const QUICK_HOOK_SECONDS = 30;
const DAY_SECONDS = 86_400;

const handler = z.looseObject({ command: z.unknown().optional(), timeout: z.unknown().optional() });
const group = z.looseObject({ hooks: z.array(handler).optional() });
type Handler = z.infer<typeof handler>;
type Group = z.infer<typeof group>;
export interface Settings {
  /** Gemini also keeps switches here, beside the events. */
  hooks?: Record<string, Group[] | undefined>;
  [key: string]: unknown;
}

/** Room for a review and its retry, in whole days so that the definition hardly ever changes. Timers end at 24. */
function stopTimeoutSeconds(reviewerSeconds: number): number {
  return Math.min(Math.floor((2 * reviewerSeconds) / DAY_SECONDS) + 1, 24) * DAY_SECONDS;
}

function hookCommand(host: HostName, hook: HookName): string {
  return `sh -c '${FIND_AND_RUN}' rlcr-check hook ${hook} --host ${host}`;
}

export function isOurs({ command }: { command?: unknown }): boolean {
  return typeof command === 'string' && command.includes(SHIM);
}

function eventsOf(host: HostName): [HookName, string][] {
  return Object.entries(HOSTS[host].events) as [HookName, string][];
}

export function parseSettings(text: string, file: string, host: HostName): Settings {
  const refusal = (message: string, line?: number): Refusal => {
    const fix =
      'Make it plain JSON, with no comments or trailing commas, and run the command again. It was left untouched.';
    return new Refusal({ code: 'settings-invalid', file, line, message, fix });
  };
  let settings: unknown;
  try {
    settings = JSON.parse(text.trim() === '' ? '{}' : text);
  } catch (error) {
    const { message } = error as Error;
    const at = Number(/position (\d+)/.exec(message)?.[1] ?? Number.NaN);
    const cause =
      text[at] === '/' ? 'It has a comment, which rewriting it would lose.' : `It is not valid JSON: ${message}`;
    throw refusal(cause, Number.isNaN(at) ? undefined : text.slice(0, at).split('\n').length);
  }
  const events = Object.fromEntries(eventsOf(host).map(([, event]) => [event, z.array(group).optional()]));
  const [issue] = z.object({ hooks: z.object(events).optional() }).safeParse(settings).error?.issues ?? [];
  if (issue) throw refusal(`It is not in the form that ${HOSTS[host].title} reads. ${describeIssue(issue)}`);
  return settings as Settings;
}

/** Keeps the indentation and line ends that the file had. */
export function formatSettings(settings: Settings, before: string): string {
  const json = `${JSON.stringify(settings, null, /^[ \t]+(?=")/m.exec(before)?.[0] ?? 2)}\n`;
  return before.includes('\r\n') ? json.replaceAll('\n', '\r\n') : json;
}

function withoutOurs(groups: Group[]): Group[] {
  return groups.flatMap((one): Group[] => {
    if (!one.hooks?.some(isOurs)) return [one];
    const hooks = one.hooks.filter((hook) => !isOurs(hook));
    return hooks.length > 0 ? [{ ...one, hooks }] : [];
  });
}

/** Codex keys its trust by position, so a new group goes last and an old one is updated where it stands. */
function withOurs(groups: Group[], ours: Group & { hooks: [Handler] }): Group[] {
  const [wanted] = ours.hooks;
  if (!groups.some(({ hooks }) => hooks?.some(isOurs))) return [...groups, ours];
  return groups.map((one) => {
    if (!one.hooks?.some(isOurs)) return one;
    return one.hooks.length === 1 ? ours : { ...one, hooks: one.hooks.map((hook) => (isOurs(hook) ? wanted : hook)) };
  });
}

export function withHooks(settings: Settings, host: HostName, reviewerSeconds: number): Settings {
  const { guardedTools, timeoutUnitsPerSecond } = HOSTS[host];
  const hooks = { ...settings.hooks };
  for (const [hook, event] of eventsOf(host)) {
    const seconds = hook === 'stop' ? stopTimeoutSeconds(reviewerSeconds) : QUICK_HOOK_SECONDS;
    hooks[event] = withOurs(hooks[event] ?? [], {
      ...(hook === 'pre-tool' && { matcher: guardedTools }),
      hooks: [{ type: 'command', command: hookCommand(host, hook), timeout: seconds * timeoutUnitsPerSecond }],
    });
  }
  return { ...settings, hooks };
}

export function withoutHooks(settings: Settings, host: HostName): Settings {
  const hooks = { ...settings.hooks };
  for (const [, event] of eventsOf(host)) {
    const groups = hooks[event] ?? [];
    const kept = withoutOurs(groups);
    if (kept.length > 0) hooks[event] = kept;
    else if (groups.length > 0) delete hooks[event];
  }
  if (isDeepStrictEqual(hooks, settings.hooks ?? {})) return settings;
  const { hooks: _, ...rest } = settings;
  return Object.keys(hooks).length > 0 ? { ...settings, hooks } : rest;
}

export function mentionsOurHooks(bytes: Buffer | null): boolean {
  return bytes?.includes(SHIM) ?? false;
}

/** The events whose hook is absent or altered, or would time out before the reviewer does. */
export function missingHooks(settings: Settings, host: HostName, reviewerSeconds: number): string[] {
  return eventsOf(host).flatMap(([hook, event]) => {
    const seconds = hook === 'stop' ? reviewerSeconds : 0;
    const isInPlace = ({ command, timeout }: Handler): boolean =>
      command === hookCommand(host, hook) && Number(timeout) > seconds * HOSTS[host].timeoutUnitsPerSecond;
    return settings.hooks?.[event]?.some(({ hooks }) => hooks?.some(isInPlace)) ? [] : event;
  });
}

/** The setting, Claude's or Gemini's, that keeps any hook from running. */
export function switchedOffBy({ disableAllHooks, hooksConfig }: Settings): string | null {
  if (disableAllHooks === true) return 'disableAllHooks';
  return (hooksConfig as { enabled?: unknown } | null)?.enabled === false ? 'hooksConfig.enabled' : null;
}
