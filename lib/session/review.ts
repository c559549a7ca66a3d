import type { Usage } from '../../schemas/review.ts';
import type { ScenarioRow, Session } from '../../schemas/session.ts';
import { contentDigest } from '../git/content.ts';
import { readWorkTree, type WorkTree } from '../git/work-tree.ts';
import { hasImplementer } from '../loop/rounds/archetypes.ts';
import type { Reviewed } from '../loop/rounds/round.ts';
import { ask } from '../reviewers/ask.ts';
import { checkLocks } from '../store/locks.ts';
import type { Inspection } from './inspect.ts';
import { reviewPrompt } from './review-prompt.ts';
import { newlyUntracked } from './tree-checks.ts';
import type { Turn } from './turn.ts';

/** A first answer, and one more if that cannot be used. */
const CALLS_PER_STOP = 2;
/** Calls are counted before they are made, so this many with no answer means that something keeps killing them. */
const UNANSWERED_CALLS = 3;

export type OnProgress = (activity: string) => void;
export type Ready = Extract<Inspection, { action: 'review' }>;

/** How whoever asked for the stop follows the review. */
export interface ReviewOptions {
  onProgress?: OnProgress;
}

export type Obtained =
  | ({ kind: 'review'; litter: string[] } & Reviewed)
  | { kind: 'outage' | 'invalid-answer' | 'could-not-review' | 'interrupted' | 'content-changed'; cause: string };

/** A finalize edit is reviewed as a round of its own. */
export function underReview(session: Session): Session {
  return session.phase === 'finalize' ? { ...session, round: session.round + 1 } : session;
}

async function recheckScenarios(
  turn: Turn,
  { session, submission }: Ready,
  onProgress?: OnProgress,
): Promise<ScenarioRow[]> {
  const { plan, config, branch } = session;
  if (plan.scenarios.length === 0) return [];
  const { recheck } = await import('../qa/recheck.ts');
  const full = session.scope === 'full' && session.last_review === null;
  return turn.interruptibly((signal) =>
    recheck({ repo: turn.repo, plan, config, branch, head: submission.head, full, signal, onProgress }),
  );
}

/** An attestation locks the whole tree, so there even a new untracked file counts. */
async function hasChanged(
  { repo }: Turn,
  { session, submission }: Ready,
  before: WorkTree,
  tree: WorkTree,
): Promise<boolean> {
  const breaches = await checkLocks(repo, session, { place: 'work tree' });
  if (breaches.length > 0 || tree.modified.length > 0 || tree.branch !== before.branch) return true;
  if (!hasImplementer(session.mode) && tree.untracked.join('\0') !== before.untracked.join('\0')) return true;
  return tree.head !== before.head && (await contentDigest(repo, 'HEAD')) !== submission.content;
}

function sum(total: Usage | null, more: Usage | undefined): Usage | null {
  if (!total || !more) return total ?? more ?? null;
  return {
    input_tokens: total.input_tokens + more.input_tokens,
    output_tokens: total.output_tokens + more.output_tokens,
    cost_usd: total.cost_usd === null ? more.cost_usd : total.cost_usd + (more.cost_usd ?? 0),
  };
}

/** Step 5 of a stop: re-checks the scenarios and gets a review that can be used, or the reason why there is none. */
export async function obtainReview(
  turn: Turn,
  ready: Ready,
  options: ReviewOptions | OnProgress = {},
): Promise<Obtained> {
  const { repo } = turn;
  const onProgress = typeof options === 'function' ? options : options.onProgress;
  if (turn.session.calls_unanswered >= UNANSWERED_CALLS) {
    const cause = `${UNANSWERED_CALLS} calls were cut short. If the agent's hook times out first, run init --host again or lower --timeout.`;
    return { kind: 'interrupted', cause };
  }
  const scenarios = await recheckScenarios(turn, ready, onProgress);
  const before = scenarios.length > 0 && !hasImplementer(ready.session.mode) ? await readWorkTree(repo) : ready.tree;
  const session = underReview(ready.session);
  const { prompt, files } = await reviewPrompt(repo, session, {
    ...ready.account,
    head: ready.submission.head,
    scenarios,
  });

  let usage: Usage | null = null;
  let complaint = '';
  for (let call = 1; ; call += 1) {
    const { reviewer_calls, calls_unanswered } = turn.session;
    await turn.save(
      { ...turn.session, reviewer_calls: reviewer_calls + 1, calls_unanswered: calls_unanswered + 1 },
      call === 1 ? files : {},
    );
    onProgress?.(`Waiting for the ${session.reviewer.name} reviewer`);
    const result = await turn.interruptibly((signal) =>
      ask({ repo, session, scenarios, prompt: prompt + complaint, signal }),
    );
    usage = sum(usage, result.usage);
    const after = await readWorkTree(repo);
    if (await hasChanged(turn, ready, { ...ready.tree, untracked: before.untracked }, after)) {
      return {
        kind: 'content-changed',
        cause: 'A commit, a tracked file or a locked file changed while the scenarios or the reviewer ran.',
      };
    }
    // What the scenarios leave behind, such as __pycache__, is not the implementer's to clear up.
    const litter = scenarios.length > 0 ? newlyUntracked(after, session) : [];
    if (result.kind === 'review') return { kind: 'review', review: result.review, scenarios, usage, litter };
    if (result.kind !== 'invalid-answer' || call === CALLS_PER_STOP) return result;
    complaint = `\n## Your last answer could not be used\n\n${result.cause}\n\nAnswer again, in full.\n`;
  }
}
