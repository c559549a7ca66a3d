/** What `prune` looked at, oldest session first. `kept` is the reason why one stays, or null if it goes. */
export interface Pruning {
  sessions: { id: string; plan: string; kept: string | null }[];
  work_trees: { path: string; branch: string; kept: string | null }[];
}
