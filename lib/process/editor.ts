import { spawnSync } from 'node:child_process';

/** Hands the terminal to an editor, a shell command as git takes it. Gives its exit code, or the signal that ended it. */
export function runEditor(editor: string, files: string[], cwd: string): number | string {
  // Its output goes to stderr, since stdout may be kept for JSON.
  const { status, signal } = spawnSync('/bin/sh', ['-c', `${editor} "$@"`, editor, ...files], {
    cwd,
    stdio: [0, 2, 2],
  });
  return status ?? String(signal);
}
