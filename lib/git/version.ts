import { simpleGit } from 'simple-git';
import { Refusal } from '../loop/problem.ts';

/** The first with `rev-parse --path-format`. The README names it. */
const OLDEST_GIT = '2.31';

/** Such as `2.39.5`, from what `git --version` printed, less what a vendor adds. */
export function parseVersion(output: string): string | null {
  return /^git version (\d+(?:\.\d+)+)/.exec(output)?.[1] ?? null;
}

/** Null if PATH has no git that runs. */
export function gitVersion(): Promise<string | null> {
  // By default simple-git sets a timer when git exits, which keeps this process alive for 50 ms more.
  return simpleGit({ completion: { onClose: true, onExit: false } })
    .raw('--version')
    .then(parseVersion, () => null);
}

export function isAtLeast(version: string | null, wanted: string): boolean {
  const rank = (text: string): number => {
    const [major = 0, minor = 0] = text.split('.').map(Number);
    return major * 1000 + minor;
  };
  return version !== null && rank(version) >= rank(wanted);
}

/** For when git has given no usable answer, so that a working git is never asked for its version. */
export async function assertUsableGit(): Promise<void> {
  const version = await gitVersion();
  if (isAtLeast(version, OLDEST_GIT)) return;
  throw new Refusal({
    code: 'git-too-old',
    message: `rlcr-check needs git ${OLDEST_GIT} or later, and PATH has ${version ? `git ${version}` : 'none that runs'}.`,
    fix: 'Install a newer git, and put it first on PATH.',
  });
}
