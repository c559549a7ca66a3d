import { answer } from '../support/loop.js';

export const THEIRS = 'a colleague wrote this';
export const UNMET = answer({ criteria: { 'AC-2': 'unmet' } });
/** It suits the plan, and a review that has none. */
export const MET = answer({ criteria: { PLAN: 'met' } });

/** A colleague's commit lands on a branch of the remote, and is fetched. */
export function colleague(world, branch = 'main') {
  world.sh(`rm -rf ../theirs && git clone -q -b ${branch} ../remote.git ../theirs && cd ../theirs
    echo '${THEIRS}' >> news.txt && git add . && git commit -qm News && git push -q && cd - && git fetch -q`);
}

/** `review`, with the world's scripted reviewer. */
export function review(world, ...flags) {
  return world.cli('review', '--reviewer-command', `sh ${world.top}/reviewer.sh`, ...flags);
}

/** The files whose diff the last review was shown. */
export function reviewedFiles(world) {
  return [...new Set(world.lastPrompt().match(/(?<=^diff --git a\/)\S+/gm))].sort();
}
