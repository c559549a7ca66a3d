/** What `status --json` prints and `status()` returns. Later releases may add to it, and take nothing away. */
export interface SessionStatus {
  id: string;
  /** The session's folder, from the repository root. */
  dir: string;
  mode: 'implementation' | 're-acceptance' | 'attestation';
  status: 'active' | 'halted' | 'closed';
  phase: 'round' | 'finalize';
  round: number;
  exit_reason:
    | 'complete'
    | 'impasse'
    | 'stalled'
    | 'budget-exhausted'
    | 'reviewer-unavailable'
    | 'rejected'
    | 'paused'
    | 'cancelled'
    | null;
  exit_trigger: string | null;
  /** The way on from an ending, for `sh` at the repository root. */
  commands: string[];
  plan: string;
  branch: string | null;
  base: string;
  scope: 'full' | 'delta-only';
  reviewer: string;
  reviewer_calls: number;
  budgets: Record<'progress' | 'discovery', { used: number; limit: number }>;
  waiting: { since: string; reason: string } | null;
  /** `sha256` is null for a path that must stay absent. */
  locks: { path: string; sha256: string | null }[];
  inherited_delta: boolean;
  're-acceptance': { source_session: string | null; inherited_commits: string[]; off_loop_commits: string[] } | null;
  criteria: { id: string; status: 'met' | 'partial' | 'unmet' | null }[];
  rounds: {
    round: number;
    outcome: 'productive' | 'incremental' | 'stalled' | 'impasse';
    budget: 'progress' | 'discovery';
    reviewed: boolean;
    head: string;
    usage: { input_tokens: number; output_tokens: number; cost_usd: number | null } | null;
  }[];
  findings: {
    id: string;
    title: string;
    detail: string;
    severity: 'critical' | 'major' | 'minor';
    locus: 'in-round-fixable' | 'requires-plan-amend' | 'requires-scope-change' | 'requires-external-decision';
    status: 'open' | 'parked' | 'fixed' | 'withdrawn' | 'waived';
    criterion: string | null;
    fix_paths: string[];
    /** The round that raised it, or null when an earlier session did. */
    opened: number | null;
    closed: number | null;
  }[];
  waivers: { id: string; reason: string }[];
}
