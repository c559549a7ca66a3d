import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../schemas/config.ts';
import { parseConfig } from '../authored/config.ts';
import { CONFIG_FILE } from '../authored/locations.ts';
import { readBlob } from '../git/content.ts';
import type { Repo } from '../git/repo.ts';
import { skippedBlobs } from '../git/unseen.ts';
import { PACKAGE_ROOT } from '../process/installation.ts';
import { decode, readAuthored, readBytes, readText, write } from './files.ts';
import { readPointer } from './pointer.ts';

export function readConfig(root: string): Config {
  return parseConfig(readAuthored(root, CONFIG_FILE) ?? '');
}

/** The config, also where a sparse checkout leaves it off the disk. */
export async function loadConfig(repo: Repo): Promise<Config> {
  const blob = readBytes(repo.root, CONFIG_FILE) ? null : (await skippedBlobs(repo, [CONFIG_FILE])).get(CONFIG_FILE);
  return blob ? parseConfig(decode(await readBlob(repo, blob), CONFIG_FILE)) : readConfig(repo.root);
}

function starterConfig(): string {
  return readText(PACKAGE_ROOT, 'templates/config.yaml') ?? '';
}

/** Writes the commented starter, unless there is a config already. */
export function createConfig(root: string): boolean {
  if (readBytes(root, CONFIG_FILE)) return false;
  write(root, CONFIG_FILE, starterConfig());
  return true;
}

/** An open session has it locked, so then it stays. */
export function removeUneditedConfig(root: string): boolean {
  if (readPointer(root) !== 'absent') return false;
  if (readBytes(root, CONFIG_FILE)?.toString() !== starterConfig()) return false;
  rmSync(join(root, CONFIG_FILE));
  return true;
}
