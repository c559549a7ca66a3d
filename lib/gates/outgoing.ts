import { resolveCommit } from '../git/history.ts';
import { gitOrNull, type Repo } from '../git/repo.ts';

/** One ref of a push. */
export interface Outgoing {
  /** The ref's full name on the remote. */
  ref: string;
  commit: string;
  /** Its branch here, and its branch on the remote. Null for a tag or a bare commit. */
  localBranch: string | null;
  remoteBranch: string | null;
  /** Where the remote says that its ref stands, if it has one. This clone may lack that commit. */
  remoteTip: string | null;
}

function branchOf(ref: string | null | undefined): string | null {
  return ref?.startsWith('refs/heads/') ? ref.slice('refs/heads/'.length) : null;
}

function isNone(id: string): boolean {
  return /^0+$/.test(id);
}

/** Reads a line of what git gives a pre-push hook. Null for a deletion, and for a tag on something other than a commit. */
export async function readOutgoing(repo: Repo, line: string): Promise<Outgoing | null> {
  // The local side is whatever the user typed, and may hold spaces.
  const words = line.split(' ');
  const [id = '', ref = '', remoteId = ''] = words.splice(-3);
  if (isNone(id)) return null;
  const remoteBranch = branchOf(ref);
  const [commit, local] = await Promise.all([
    remoteBranch === null ? resolveCommit(repo, id) : id,
    words[0] === 'HEAD' || words[0] === '@' ? gitOrNull(repo, ['symbolic-ref', '-q', 'HEAD']) : words[0],
  ]);
  const remoteTip = isNone(remoteId) ? null : remoteId;
  return commit === null ? null : { ref, commit, localBranch: branchOf(local), remoteBranch, remoteTip };
}
