import { unique } from '../lists.ts';

/** Commits and their parents, children first. */
export type Graph = Map<string, string[]>;

/** The commits outside the graph that it is built on. */
export function boundaryOf(graph: Graph): string[] {
  return unique([...graph.values()].flat().filter((parent) => !graph.has(parent)));
}

/** A commit and all that it is built on, as far as the graph's boundary. */
export function ancestorsIn(graph: Graph, commit: string): Set<string> {
  const found = new Set([commit]);
  for (const id of found) for (const parent of graph.get(id) ?? []) found.add(parent);
  return found;
}
