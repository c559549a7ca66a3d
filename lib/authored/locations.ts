/** Where everything is kept. Paths are relative to the work tree unless a function takes `commonDir`. */

export const CONFIG_FILE = '.rlcr/config.yaml';
/** Where a plan that is no file of the repository is kept, to be locked like any other. */
export const COPIES_DIR = '.rlcr/copies';
/** What a review with no plan is held against. */
export const GOAL_FILE = `${COPIES_DIR}/goal.md`;

export function sidecarOf(planPath: string): string {
  return `${planPath.replace(/\.(?:md|markdown|txt)$/i, '')}.qa.md`;
}
