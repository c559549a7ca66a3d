import { readdirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { ifPresent } from '../../store/files.ts';

/** Folders that a glob or a listing passes over, unless it starts inside one. */
export const UNLISTED = new Set(['.git', '.rlcr', 'node_modules', '__pycache__', '.pytest_cache']);

/** Follows links. There is nothing at a path that cannot be reached, for whatever reason. */
export function statAt(root: string, path: string): Stats | undefined {
  try {
    return statSync(join(root, path), { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function isFile(root: string, path: string): boolean {
  return statAt(root, path)?.isFile() ?? false;
}

/**
 * All that is under a folder, whether git tracks it, ignores it or has not met it. A linked folder is listed as a
 * file, as git has it, and is entered too, unless the walk is inside it already or it holds the whole repository.
 */
export function walk(root: string, top: string): { files: string[]; folders: string[] } {
  const found = { files: [] as string[], folders: [] as string[] };
  const enter = (folder: string, links: string[]): void => {
    found.folders.push(folder);
    for (const entry of ifPresent(() => readdirSync(join(root, folder), { withFileTypes: true })) ?? []) {
      const path = join(folder, entry.name);
      if (UNLISTED.has(entry.name)) continue;
      if (entry.isDirectory()) enter(path, links);
      else found.files.push(path);
      if (!entry.isSymbolicLink() || !statAt(root, path)?.isDirectory()) continue;
      const target = realpathSync.native(join(root, path));
      if (!links.includes(target) && !root.startsWith(join(target, '/'))) enter(path, [...links, target]);
    }
  };
  enter(top, []);
  return found;
}
