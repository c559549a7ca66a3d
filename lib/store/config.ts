import type { Config } from '../../schemas/config.ts';
import { parseConfig } from '../authored/config.ts';
import { CONFIG_FILE } from '../authored/locations.ts';
import { readBlob } from '../git/content.ts';
import type { Repo } from '../git/repo.ts';
import { skippedBlobs } from '../git/unseen.ts';
import { decode, readAuthored, readBytes } from './files.ts';

export function readConfig(root: string): Config {
  return parseConfig(readAuthored(root, CONFIG_FILE) ?? '');
}

/** The config, also where a sparse checkout leaves it off the disk. */
export async function loadConfig(repo: Repo): Promise<Config> {
  const blob = readBytes(repo.root, CONFIG_FILE) ? null : (await skippedBlobs(repo, [CONFIG_FILE])).get(CONFIG_FILE);
  return blob ? parseConfig(decode(await readBlob(repo, blob), CONFIG_FILE)) : readConfig(repo.root);
}
