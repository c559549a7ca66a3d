/** Where everything is kept. Paths are relative to the work tree unless a function takes `commonDir`. */

export const CONFIG_FILE = '.rlcr/config.yaml';

export function sidecarOf(planPath: string): string {
  return `${planPath.replace(/\.(?:md|markdown|txt)$/i, '')}.qa.md`;
}
