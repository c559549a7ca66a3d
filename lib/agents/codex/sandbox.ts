/** Codex's sandbox makes git's folders read-only, unless each is named as writable. */
export const INTERACTIVE_LAUNCH =
  'codex -s workspace-write --add-dir "$(git rev-parse --git-common-dir)" --add-dir "$(git rev-parse --git-dir)"';

export function sandboxFlags(gitDirs: string[]): string[] {
  return ['-s', 'workspace-write', ...gitDirs.flatMap((dir) => ['--add-dir', dir])];
}
