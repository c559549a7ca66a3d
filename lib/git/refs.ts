import picomatch from 'picomatch';
import type { Branch, Refs } from '../loop/branch/targets.ts';
import { existing } from './history.ts';
import { git, gitOrNull, type Repo, records } from './repo.ts';

function splitRef(ref: string): Pick<Branch, 'remote' | 'name'> {
  const [, kind, ...rest] = ref.split('/');
  return kind === 'heads'
    ? { remote: null, name: rest.join('/') }
    : { remote: rest[0] ?? '', name: rest.slice(1).join('/') };
}

/** In a branch name, as in a refspec, * also stands for slashes. */
export function branchMatcher(globs: string[]): (name: string) => boolean {
  return picomatch(globs.filter(Boolean), { dot: true, bash: true });
}

/** What a remote has on an `exempt` branch went there unreviewed, so those are left out. */
export async function readRefs(repo: Repo, exempt: string[] = []): Promise<Refs> {
  const format = '--format=%(refname) %(objectname) %(symref)';
  const refs = records(await git(repo, ['for-each-ref', format, 'refs/heads', 'refs/remotes']), '\n').map((line) => {
    const [ref = '', tip = '', symbolic = ''] = line.split(' ');
    return { ...splitRef(ref), tip, symbolic };
  });
  const isExempt = branchMatcher(exempt);
  const branches = refs
    .filter(({ remote, name, symbolic }) => !symbolic && !(remote !== null && isExempt(name)))
    .map(({ remote, name, tip }) => ({ remote, name, tip }));
  const heads = refs.filter(({ remote, name }) => remote !== null && name === 'HEAD');
  const declared = heads.find(({ remote }) => remote === 'origin') ?? heads[0];
  if (declared?.symbolic) return { branches, defaultBranch: splitRef(declared.symbolic).name };
  const isUsual = branches.some(({ name }) => name === 'main' || name === 'master');
  return { branches, defaultBranch: isUsual ? null : await gitOrNull(repo, ['config', '--get', 'init.defaultBranch']) };
}

/** The name of the remote branch that a local one follows, unless the local one has commits of its own. */
export async function upstreamAhead(repo: Repo, name: string): Promise<string | null> {
  const format = '--format=%(refname) %(upstream) %(upstream:trackshort)';
  const lines = records(await git(repo, ['for-each-ref', format, `refs/heads/${name}`]), '\n');
  const [, upstream = '', track] = lines.find((line) => line.startsWith(`refs/heads/${name} `))?.split(' ') ?? [];
  return upstream.startsWith('refs/remotes/') && (track === '<' || track === '=') ? splitRef(upstream).name : null;
}

export async function remoteNames(repo: Repo): Promise<string[]> {
  return records(await git(repo, ['remote']), '\n');
}

/** Those of the commits that a branch or a tag still leads to. */
export async function stillReachable(repo: Repo, commits: string[]): Promise<string[]> {
  if (commits.length === 0) return [];
  const args = ['rev-list', '--ignore-missing', '--stdin', '--not', '--branches', '--tags'];
  const lost = new Set(records(await git(repo, args, `${commits.join('\n')}\n`), '\n'));
  return (await existing(repo, commits)).filter((id) => !lost.has(id));
}
