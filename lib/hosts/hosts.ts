import type { Host } from '../agents/host.ts';
import { AGENT_NAMES, AGENTS, type AgentName } from '../agents/table.ts';

export type HostName = AgentName;

export interface NamedHost extends Host {
  name: HostName;
  title: string;
}

/** The agents that run hooks. */
export const HOSTS: NamedHost[] = AGENT_NAMES.flatMap((name) => {
  const { title, host } = AGENTS[name];
  return host ? [{ ...host, name, title }] : [];
});

export const HOST_NAMES = HOSTS.map(({ name }) => name);

export function isHostName(name: string): name is HostName {
  return HOSTS.some((host) => host.name === name);
}

export function hostsNamed(names: HostName[]): NamedHost[] {
  return HOSTS.filter(({ name }) => names.includes(name));
}

/** What to know and to type before the first loop in each of these hosts. */
export function firstSteps(names: HostName[]): string[] {
  const hosts = hostsNamed(names);
  return [
    ...hosts.flatMap(({ advice = [] }) => advice),
    ...hosts.map(({ title, startWith }) => `Next, in a new ${title} chat: ${startWith}`),
  ];
}
