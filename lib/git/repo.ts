import { simpleGit } from 'simple-git';
import { Refusal } from '../loop/problem.ts';

export interface Repo {
  /** The top of this work tree. */
  root: string;
  /** The git directory that all linked work trees share. */
  commonDir: string;
}

/** simple-git strips these by default, and `git commit -a` would then show a hook an empty index. */
const KEPT_ENVIRONMENT = [
  'GIT_INDEX_FILE',
  'GIT_DIR',
  'GIT_WORK_TREE',
  'GIT_COMMON_DIR',
  'GIT_CEILING_DIRECTORIES',
  'GIT_CONFIG_GLOBAL',
  'GIT_CONFIG_SYSTEM',
  'GIT_CONFIG_NOSYSTEM',
];

export interface GitResult {
  code: number;
  stdout: Buffer;
  stderr: string;
}

/** Runs git and reports what it did, leaving the meaning of the exit code to the caller. */
export async function tryGit({ root }: Pick<Repo, 'root'>, args: string[], input?: string): Promise<GitResult> {
  let result: GitResult | undefined;
  await simpleGit({
    baseDir: root,
    allowEnvironment: KEPT_ENVIRONMENT,
    completion: { onClose: true, onExit: false },
    input: () => (input === undefined ? undefined : input || '\n'),
    errors: (_error, { exitCode, stdOut, stdErr }) => {
      result = { code: exitCode, stdout: Buffer.concat(stdOut), stderr: Buffer.concat(stdErr).toString().trim() };
      return undefined;
    },
  })
    // simple-git sleeps 50 ms after a command that printed nothing. An empty chunk counts as output.
    .outputHandler((_command, stdout) => stdout.once('end', () => stdout.emit('data', Buffer.alloc(0))))
    .raw(args);
  if (!result) throw new Error(`git ${args[0]} ended with no result`);
  return result;
}

export function gitFailure(args: string[], { code, stderr }: GitResult): Refusal {
  return new Refusal({
    code: 'git-failed',
    message: `git ${args.slice(0, 3).join(' ')} failed with exit code ${code}.`,
    detail: stderr,
    fix: 'Mend what git reports and try again. If history is missing from a shallow clone, run: git fetch --unshallow',
  });
}

/** A failed query is an error, never an empty answer. */
export async function git(repo: Pick<Repo, 'root'>, args: string[], input?: string): Promise<string> {
  const result = await tryGit(repo, args, input);
  if (result.code !== 0) throw gitFailure(args, result);
  return result.stdout.toString();
}

/** For commands whose exit code 1 means "there is none". */
export async function gitOrNull(repo: Pick<Repo, 'root'>, args: string[]): Promise<string | null> {
  const result = await tryGit(repo, args);
  if (result.code === 0) return result.stdout.toString().trimEnd();
  if (result.code === 1) return null;
  throw gitFailure(args, result);
}

export function records(output: string, separator: '\0' | '\n'): string[] {
  return output.split(separator).filter(Boolean);
}

export async function openRepo(cwd: string): Promise<Repo> {
  const args = ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-common-dir'];
  const { code, stdout, stderr } = await tryGit({ root: cwd }, args);
  const [root, commonDir] = records(stdout.toString(), '\n');
  if (code === 0 && root && commonDir) return { root, commonDir };
  throw new Refusal({
    code: 'no-repository',
    message: `${cwd} is not inside a git work tree.`,
    detail: stderr.split('\n')[0],
    fix: 'Change to your repository, or make one with: git init',
  });
}
