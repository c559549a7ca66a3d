import { git, gitOrNull, type Repo, records } from './repo.ts';

export interface Branch {
  /** Null for a local branch. */
  remote: string | null;
  name: string;
  tip: string;
}

export interface Refs {
  branches: Branch[];
  /** The name of the default branch, where one can be told. */
  trunk: string | null;
}

export async function readRefs(repo: Repo): Promise<Refs> {
  const [listing, configured] = await Promise.all([
    git(repo, ['for-each-ref', '--format=%(refname) %(objectname) %(symref)', 'refs/heads', 'refs/remotes']),
    gitOrNull(repo, ['config', '--get', 'init.defaultBranch']),
  ]);
  const refs = records(listing, '\n').map((line) => {
    const [ref = '', tip = '', target = ''] = line.split(' ');
    return { ...splitRef(ref), tip, target };
  });
  const branches = refs.filter(({ target }) => !target).map(({ remote, name, tip }) => ({ remote, name, tip }));
  const heads = refs.filter(({ remote, name }) => remote !== null && name === 'HEAD');
  const declared = heads.find(({ remote }) => remote === 'origin') ?? heads[0];
  const candidates = [declared && splitRef(declared.target).name, 'main', 'master', configured, 'trunk'];
  return { branches, trunk: candidates.find((name) => branches.some((branch) => branch.name === name)) ?? null };
}

function splitRef(ref: string): Pick<Branch, 'remote' | 'name'> {
  const [, kind, ...rest] = ref.split('/');
  return kind === 'heads'
    ? { remote: null, name: rest.join('/') }
    : { remote: rest[0] ?? '', name: rest.slice(1).join('/') };
}

export function remoteTrunkTips({ branches, trunk }: Refs): string[] {
  return branches.filter(({ remote, name }) => remote !== null && name === trunk).map(({ tip }) => tip);
}

/** Where the default branch stands, seen from `branch`. On the default branch itself, only a remote can say. */
export function trunkTips(refs: Refs, branch: string | null): string[] {
  if (branch === refs.trunk) return remoteTrunkTips(refs);
  return refs.branches.filter(({ name }) => name === refs.trunk).map(({ tip }) => tip);
}
