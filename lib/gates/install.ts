import { existsSync, realpathSync } from 'node:fs';
import type { Repo } from '../git/repo.ts';
import { gitVersion, isAtLeast, parseVersion } from '../git/version.ts';
import { unique } from '../loop/lists.ts';
import { type Problem, Refusal } from '../loop/problem.ts';
import { quote } from '../loop/text/shell-words.ts';
import { listed } from '../loop/text/wording.ts';
import { cliCommand, findAllOnPath, findOnPath } from '../process/installation.ts';
import { run } from '../process/run.ts';
import { exclusively } from '../store/mutex.ts';
import {
  areInConfig,
  defineInConfig,
  FIRST_WITH_CONFIG_HOOKS,
  isAnyEventDisabled,
  removeFromConfig,
} from './install/config-hooks.ts';
import { HOOK_KEYS, type HookSettings, readHookSettings } from './install/git-config.ts';
import { areInFolder, hasFolder, installFolder, isFolderCurrent, removeFolder } from './install/hooks-folder.ts';
import {
  areCurrent,
  hasShims,
  installedPath,
  readInstalled,
  removeInstalled,
  shimFiles,
  writeInstalled,
} from './install/shims.ts';

/** How the git on PATH runs the gates in this work tree, or why it does not. */
export type GateState = { by: 'config' | 'hooks-folder'; problem: null } | { by: null; problem: Problem };

interface Setup {
  settings: HookSettings;
  runsConfigHooks: boolean;
}

/** Names the older git for which the hooks folder was made. It is empty if the user asked for the folder. */
const OLDER_GIT = 'older-git';
/** Where an editor or a GUI client looks, whatever the shell's PATH is. */
const SYSTEM_GITS = ['/usr/bin/git', '/usr/local/bin/git', '/opt/homebrew/bin/git'];

async function readSetup(repo: Repo): Promise<Setup> {
  const [settings, version] = await Promise.all([readHookSettings(repo), gitVersion()]);
  return { settings, runsConfigHooks: isAtLeast(version, FIRST_WITH_CONFIG_HOOKS) };
}

async function isOlderGit(program: string): Promise<boolean> {
  const version = parseVersion((await run([program, '--version'], { cwd: '/', timeoutSeconds: 30 })).stdout);
  return version !== null && !isAtLeast(version, FIRST_WITH_CONFIG_HOOKS);
}

function wayIn(repo: Repo, { settings, runsConfigHooks }: Setup): GateState['by'] {
  if (!hasShims(repo) || (runsConfigHooks && isAnyEventDisabled(settings))) return null;
  if (runsConfigHooks && areInConfig(settings)) return 'config';
  return areInFolder(repo, settings) ? 'hooks-folder' : null;
}

function causeOfOutage(repo: Repo, { settings, runsConfigHooks }: Setup): string {
  if (!existsSync(installedPath(repo, 'shims'))) return 'they are not installed';
  if (!hasShims(repo)) return 'their files are damaged';
  if (runsConfigHooks && !hasFolder(repo)) return "git's config has changed";
  if (!hasFolder(repo) && areInConfig(settings))
    return `a newer git set them up, and this one is before ${FIRST_WITH_CONFIG_HOOKS}`;
  return 'another hook or setting has taken their place';
}

function stateOf(repo: Repo, setup: Setup): GateState {
  const by = wayIn(repo, setup);
  if (by) return { by, problem: null };
  const message = `Git does not run the commit and push gates: ${causeOfOutage(repo, setup)}.`;
  return { by, problem: { code: 'gates', message, fix: 'Run:', commands: [`${cliCommand(repo.root)} init`] } };
}

/** Only reads. */
export async function readGateState(repo: Repo): Promise<GateState> {
  return stateOf(repo, await readSetup(repo));
}

/** A warning, if another git on this machine would commit and push here with no gate. */
export async function checkOtherGits(repo: Repo): Promise<Problem | null> {
  const setup = await readSetup(repo);
  if (wayIn(repo, setup) !== 'config' || areInFolder(repo, setup.settings)) return null;
  const gits = [...findAllOnPath('git'), ...SYSTEM_GITS.filter((path) => existsSync(path))];
  for (const git of unique(gits.map((path) => realpathSync(path)))) {
    if (!(await isOlderGit(git))) continue;
    return {
      code: 'older-git',
      message: `${git} is older than ${FIRST_WITH_CONFIG_HOOKS}, so it ignores the gates in this clone's config.`,
      fix: 'If an editor or another program commits or pushes with it, add the hooks folder that it needs:',
      commands: [`${cliCommand(repo.root)} init --hooks-folder`],
    };
  }
  return null;
}

/** A folder that is there stays, since an older git may share the clone. */
function isCurrent(repo: Repo, { settings, runsConfigHooks }: Setup): boolean {
  return (
    areCurrent(repo, shimFiles()) &&
    (!runsConfigHooks || areInConfig(settings)) &&
    ((runsConfigHooks && !hasFolder(repo)) || isFolderCurrent(repo, settings))
  );
}

function idleHookNotes(files: string[]): string[] {
  return files.map((file) => `Another tool's hook is kept as ${file}, where git does not run it. Install it again.`);
}

/** Writes whatever is missing or out of date. `folder` says whether a git that runs config hooks gets one too. */
async function install(repo: Repo, folder: boolean): Promise<string[]> {
  const notes = await exclusively(installedPath(repo, '.installing'), async () => {
    const { settings, runsConfigHooks } = await readSetup(repo);
    writeInstalled(repo, shimFiles());
    if (runsConfigHooks && !areInConfig(settings)) await defineInConfig(repo, settings);
    if (runsConfigHooks && !folder) return hasFolder(repo) ? idleHookNotes(await removeFolder(repo, settings)) : [];
    if (!runsConfigHooks) writeInstalled(repo, new Map([[OLDER_GIT, findOnPath('git') ?? '']]));
    const chained = await installFolder(repo, settings);
    return chained.length > 0
      ? [`Another tool had replaced these hooks, and its own still run: ${listed(chained, 5)}.`]
      : [];
  });
  if (wayIn(repo, await readSetup(repo))) return notes;
  throw new Refusal({
    code: 'hooks-overridden',
    message: 'A git setting outranks the gates, so git would not run them.',
    fix: 'Remove the last core.hooksPath, or the "enabled" that is false, from the file that this names. Then run init again:',
    commands: [`git config --show-origin --get-regexp ${quote(HOOK_KEYS)}`],
  });
}

/** What `init` does. It alone drops a hooks folder, once the git that needed it is gone. Gives lines for the user. */
export async function installGates(repo: Repo, { hooksFolder = false } = {}): Promise<string[]> {
  if (hooksFolder) writeInstalled(repo, new Map([[OLDER_GIT, '']]));
  const olderGit = readInstalled(repo, OLDER_GIT);
  return install(repo, olderGit === '' || (olderGit !== undefined && (await isOlderGit(olderGit))));
}

/**
 * What `start` and every stop do: installs the gates, puts them back, or brings an earlier release's up to date.
 * Gives lines for the user, and none when the gates were on. A failure is such a line, since a loop can go on without.
 */
export async function ensureGates(repo: Repo): Promise<string[]> {
  const setup = await readSetup(repo);
  const wasOn = wayIn(repo, setup) !== null;
  if (wasOn && isCurrent(repo, setup)) return [];
  const cause = wasOn ? null : causeOfOutage(repo, setup);
  const isFirst = !existsSync(installedPath(repo, 'shims'));
  try {
    const notes = await install(repo, hasFolder(repo));
    if (isFirst) return ['Installed the commit and push gates in this clone.', ...notes];
    return cause ? [`Put the commit and push gates back. They were off: ${cause}.`, ...notes] : notes;
  } catch (error) {
    // An agent's sandbox may keep .git read-only.
    if (!(error instanceof Refusal || (error as NodeJS.ErrnoException).syscall)) throw error;
    return cause
      ? [`The commit and push gates are OFF: ${cause}. In a terminal, run: ${cliCommand(repo.root)} init`]
      : [];
  }
}

/** Leaves the journal, which is the record of what was reviewed. Gives lines for the user. */
export async function uninstallGates(repo: Repo): Promise<string[]> {
  await removeFromConfig(repo);
  const idle = await removeFolder(repo, await readHookSettings(repo));
  removeInstalled(repo, 'shims', OLDER_GIT);
  return idleHookNotes(idle);
}
