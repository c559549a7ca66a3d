import { rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { git, type Repo, records, tryGit } from '../git/repo.ts';
import { unique } from '../loop/lists.ts';
import { Refusal } from '../loop/problem.ts';
import { quote } from '../loop/text/shell-words.ts';
import { CLI_PATH, PACKAGE_ROOT } from '../process/installation.ts';
import { run } from '../process/run.ts';
import { listDir, readBytes, write } from '../store/files.ts';
import { sharedDir } from '../store/layout.ts';

const GATES = ['pre-commit', 'pre-push'];
const EXECUTABLE = 0o755;

/**
 * Included at the end of the repository's config, this outranks `core.hooksPath` without replacing it.
 * The old value is still there to chain to, and husky's `prepare` script cannot switch the gates off by setting it.
 */
const INCLUDED_CONFIG = 'rlcr/config';
const INSTALLED = ['config', 'linked-config', 'hooks', 'husky', 'shims'];

function hooksDir({ commonDir }: Repo): string {
  return join(sharedDir(commonDir), 'hooks');
}

/** Whether git would run the gates in this work tree. */
export async function areGatesLive(repo: Repo): Promise<boolean> {
  const inForce = (await git(repo, ['rev-parse', '--git-path', 'hooks'])).trim();
  const installed = (file: string): Buffer | null => readBytes(sharedDir(repo.commonDir), file);
  // `git lfs install --force` and its like overwrite a hook in place.
  const isWhole = (gate: string): boolean =>
    Boolean(
      installed(`hooks/${gate}`)?.includes('rlcr-check') && installed(`husky/${gate}`) && installed(`husky/_/${gate}`),
    );
  return resolve(repo.root, inForce) === hooksDir(repo) && GATES.every(isWhole);
}

async function editConfig({ root }: Repo, ...args: string[]): Promise<number | null> {
  return (await run(['git', 'config', '--local', ...args], { cwd: root, timeoutSeconds: 30 })).code;
}

/** husky supplies the wrapper that reads `~/.config/husky/init.sh`, where people set up Node for GUI clients. */
function installHusky({ root, commonDir }: Repo): string[] {
  const dir = join(sharedDir(commonDir), 'husky');
  for (const gate of GATES) write(dir, gate, `exec sh "\${0%/*}/../shims/launch.sh" hook ${gate} -- "$@"\n`);
  // husky is an ES module, which the CommonJS bundle has to load for itself.
  const { default: husky }: typeof import('husky') = createRequire(CLI_PATH)('husky');
  const [cwd, env] = [process.cwd(), process.env];
  try {
    process.chdir(root);
    // husky sets core.hooksPath. GIT_CONFIG sends that to a file which nothing reads.
    process.env = { ...env, HUSKY: '1', GIT_CONFIG: join(dir, 'unused-config') };
    const failure = husky(dir);
    if (failure)
      throw new Refusal({
        code: 'husky-failed',
        message: `husky could not install: ${failure}`,
        fix: 'Mend that, and run init again.',
      });
  } finally {
    process.chdir(cwd);
    process.env = env;
  }
  return listDir(dir, '_').filter((name) => name.includes('-'));
}

/** Hooks in the folder that git used before. husky's list lacks the rarer kinds. */
async function earlierHooks(repo: Repo): Promise<string[]> {
  const { stdout } = await tryGit(repo, ['config', '--path', '--get-all', 'core.hooksPath']);
  const earlier = records(stdout.toString(), '\n').findLast((path) => !path.endsWith('/rlcr/hooks'));
  return listDir(repo.root, earlier ?? join(repo.commonDir, 'hooks')).filter((name) =>
    /^[a-z][a-z\d]+(?:-[a-z]+)*$/.test(name),
  );
}

/** The main work tree gets a relative path, so that the gates survive moving the repository. */
function writeGitConfig(repo: Repo): void {
  const dir = sharedDir(repo.commonDir);
  const setting = (path: string): string => `[core]\n\thooksPath = ${JSON.stringify(path)}\n`;
  const main = repo.commonDir.endsWith('/.git') ? '.git/rlcr/hooks' : hooksDir(repo);
  write(dir, 'config', `${setting(main)}[includeIf "gitdir:**/.git/worktrees/**"]\n\tpath = linked-config\n`);
  write(dir, 'linked-config', setting(hooksDir(repo)));
}

/** Installs into git's common directory, which every work tree shares and `git clean` never touches. */
export async function installGates(repo: Repo): Promise<void> {
  const shims = join(sharedDir(repo.commonDir), 'shims');
  const shipped = (name: string): Uint8Array => readBytes(PACKAGE_ROOT, `hooks/${name}`) ?? new Uint8Array();
  for (const name of listDir(PACKAGE_ROOT, 'hooks')) write(shims, name, shipped(name));
  write(shims, 'recorded.sh', `recorded_node=${quote(process.execPath)}\nrecorded_cli=${quote(CLI_PATH)}\n`);
  for (const name of unique([...installHusky(repo), ...(await earlierHooks(repo))])) {
    write(hooksDir(repo), name, shipped('git-hook.sh'), EXECUTABLE);
  }
  writeGitConfig(repo);
  if (!(await areGatesLive(repo)))
    await editConfig(repo, '--replace-all', '--fixed-value', 'include.path', INCLUDED_CONFIG, INCLUDED_CONFIG);
  if (await areGatesLive(repo)) return;
  throw new Refusal({
    code: 'hooks-overridden',
    message: 'Another core.hooksPath setting outranks the gates, so git would not run them.',
    fix: 'Remove the last one that this lists, and run init again:',
    commands: ['git config --show-origin --get-all core.hooksPath'],
  });
}

/** Leaves the journal, which is the record of what was reviewed. */
export async function uninstallGates(repo: Repo): Promise<void> {
  await editConfig(repo, '--unset-all', '--fixed-value', 'include.path', INCLUDED_CONFIG);
  for (const name of INSTALLED) rmSync(join(sharedDir(repo.commonDir), name), { recursive: true, force: true });
}
