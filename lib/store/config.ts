import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Config, config } from '../../schemas/config.ts';
import { asTyped } from '../loop/text.ts';
import { PACKAGE_ROOT } from '../process/installation.ts';
import { parseYaml } from './data.ts';
import { append, readAuthored, readBytes, readText, write } from './files.ts';
import { CONFIG_FILE, PRIVATE_PATHS } from './layout.ts';
import { readPointer } from './pointer.ts';

/** What a kill leaves of an atomic write. */
const HALF_WRITTEN = '.rlcr/**/*.tmp-*';

export function parseConfig(text: string): Config {
  const fix = `Correct that line. The keys are ${Object.keys(config.shape).join(', ')}, in lower case; all are optional.`;
  return parseYaml(asTyped(text), config, { file: CONFIG_FILE, code: 'config-invalid', fix });
}

export function readConfig(root: string): Config {
  return parseConfig(readAuthored(root, CONFIG_FILE) ?? '');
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

/** Uses git's own exclude file, which needs no commit, serves every work tree and outlives `git clean`. */
export function ignorePrivateFiles(commonDir: string): void {
  const present = (readText(commonDir, 'info/exclude') ?? '').split(/\r?\n/);
  const missing = [...PRIVATE_PATHS, HALF_WRITTEN]
    .map((path) => `/${path}`)
    .filter((pattern) => !present.includes(pattern));
  if (missing.length > 0) append(commonDir, 'info/exclude', `\n# rlcr-check\n${missing.join('\n')}\n`);
}
