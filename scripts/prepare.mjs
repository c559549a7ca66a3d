// Builds after `npm ci`, before `npm pack`, and when npm installs from a git URL.
import { execSync } from 'node:child_process';
import { cpSync, existsSync, realpathSync, unlinkSync } from 'node:fs';
import { basename, join } from 'node:path';

// Output goes to stderr, because `npm pack` prints the tarball's name on stdout.
const run = (command, cwd) => execSync(command, { cwd, stdio: ['ignore', 2, 2] });
const install = (flag, cwd) => run(`npm ci --global=false --prefix . --ignore-scripts ${flag}`, cwd);

const isNpmsClone = basename(process.cwd()).startsWith('git-clone');

// To install a git URL globally, npm prepares a temporary clone with --global still set. So it installs no build
// tools, and replaces the package's global folder with a link to the clone, which it is about to delete.
if (process.env.npm_config_global === 'true' && isNpmsClone) {
  if (!existsSync('node_modules/esbuild')) install('--include=dev');
  const installed = join(process.env.npm_config_global_prefix, 'lib/node_modules/rlcr-check');
  if (existsSync(installed) && realpathSync(installed) === process.cwd()) {
    unlinkSync(installed);
    for (const file of ['package.json', 'package-lock.json']) cpSync(file, join(installed, file));
    install('--omit=dev --include=optional', installed);
  }
}
// npm prepares its clone twice: after it has installed there, and again before it packs.
if (!(isNpmsClone && existsSync('dist/types'))) run('npm run build');
