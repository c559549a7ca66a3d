import type { HostName } from '../hosts/hosts.ts';

export interface HookCall {
  host?: HostName;
  /** What git passed to its hook. */
  args: string[];
}
