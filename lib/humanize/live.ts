import { join } from 'node:path';
import type { Locus } from '../../schemas/review.ts';
import type { Problem } from '../loop/problem.ts';
import { quote, quotePath } from '../loop/text/shell-words.ts';
import { listed } from '../loop/text/wording.ts';
import { listDir } from '../store/files.ts';
import { HUMANIZE_DIR, type HumanizeState, readHumanizeState, saysTrue } from './state.ts';

export interface LiveHumanize {
  /** From the repository root. */
  dir: string;
  state: HumanizeState;
}

/** Only the newest session can be live. An older one that never ended was abandoned. */
export function liveHumanize(root: string): LiveHumanize | null {
  const newest = listDir(root, HUMANIZE_DIR).findLast((name) => /^\d{4}-/.test(name));
  const state = newest === undefined ? null : readHumanizeState(join(root, HUMANIZE_DIR, newest));
  return state?.isLive ? { dir: `${HUMANIZE_DIR}/${newest}`, state } : null;
}

/** Humanize compares the plan with its copy only until code review starts. */
export function locksPlan({ state }: LiveHumanize): boolean {
  return state.name === 'state.md' && !saysTrue(state, 'review_started');
}

/** Ends the loop as Humanize's own cancel does, which keeps every file. */
export function cancelling({ dir, state }: LiveHumanize): string {
  return `mv ${quotePath(`${dir}/${state.name}`)} ${quotePath(`${dir}/cancel-state.md`)}`;
}

export function wayOut(
  live: LiveHumanize,
  { locus, ids }: { locus: Locus; ids: string[] },
  cli: string,
): Pick<Problem, 'code' | 'fix' | 'commands'> {
  const file = quotePath(live.state.plan ?? 'plan.md');
  const restart = `${cli} start ${file} --mode re-acceptance --from ${quotePath(live.dir)}`;
  if (locus === 'requires-external-decision') {
    return {
      code: 'humanize-impasse',
      fix: 'See to it, and Humanize goes on. Or cancel its loop and go on here, where a finding can be waived:',
      commands: [cancelling(live), restart],
    };
  }
  const commit = `git commit -m ${quote(`Amend the plan for ${listed(ids, 5)}`)} -- ${file}`;
  return {
    code: 'humanize-impasse',
    fix: "Cancel Humanize's loop, amend the plan, and go on here:",
    commands: [
      cancelling(live),
      `\${EDITOR:-vi} ${file}`,
      ...(saysTrue(live.state, 'plan_tracked') ? [commit] : []),
      restart,
    ],
  };
}
