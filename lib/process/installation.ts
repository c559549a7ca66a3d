import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { quote } from '../loop/text/shell-words.ts';

/** Each bundle has `import.meta.dirname` set two folders down, where this file is. */
export const PACKAGE_ROOT = join(import.meta.dirname, '../..');
export const CLI_PATH = join(PACKAGE_ROOT, 'dist/cli.js');

function pathFolders(): string[] {
  return (process.env.PATH ?? '').split(delimiter).filter(Boolean);
}

export function findAllOnPath(program: string, folders = pathFolders()): string[] {
  return folders.map((folder) => join(folder, program)).filter((path) => existsSync(path));
}

export function findOnPath(program: string, folders = pathFolders()): string | undefined {
  return findAllOnPath(program, folders)[0];
}

/** How a person calls this installation from a shell at the repository root. */
export function cliCommand(root: string): string {
  if (existsSync(join(root, 'node_modules/.bin/rlcr-check'))) return 'npx rlcr-check';
  // npm and husky put these folders on PATH for one command only.
  const lasting = pathFolders().filter((folder) => !folder.endsWith('node_modules/.bin'));
  return findOnPath('rlcr-check', lasting) ? 'rlcr-check' : `${quote(process.execPath)} ${quote(CLI_PATH)}`;
}
