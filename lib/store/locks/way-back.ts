import type { Session } from '../../../schemas/session.ts';
import type { Repo } from '../../git/repo.ts';
import { skippedBlobs } from '../../git/unseen.ts';
import { type Breach, locksAbsence } from '../../loop/plan/locks.ts';
import { quote, quotePath } from '../../loop/text/shell-words.ts';
import { short } from '../../loop/text/wording.ts';
import { withTicksOf } from '../../markdown/boxes.ts';
import { readBytes, write } from '../files.ts';
import { sessionFile, snapshotFile } from '../layout.ts';
import { upstreamChange } from './merged-settings.ts';
import { textIn, type Where } from './places.ts';

export const HEAD: Where = { place: 'commit', commit: 'HEAD' };

/** Saves the locked plan with the ticks made since, committed or not, for the way back to copy. Null if there are none. */
async function saveTicks(repo: Repo, session: Session, { path, lock }: Breach): Promise<string | null> {
  const locked = lock.unticked && readBytes(repo.root, snapshotFile(session, path))?.toString();
  if (!locked) return null;
  const versions = await Promise.all([textIn(repo, HEAD, path), textIn(repo, { place: 'work tree' }, path)]);
  const ticked = versions.reduce<string>((text, later) => withTicksOf(text, later ?? ''), locked);
  if (ticked === locked) return null;
  const file = sessionFile(session.id, 'plan-ticked.md');
  write(repo.root, file, ticked);
  return file;
}

async function restoring(repo: Repo, session: Session, where: Where, breach: Breach): Promise<string[]> {
  const { path, lock } = breach;
  const file = quotePath(path);
  const unstage = `git rm -q -f --cached --ignore-unmatch -- ${file}`;
  const checkout = async (commit: string): Promise<string[]> => {
    const regardless = (await skippedBlobs(repo, [path])).has(path) ? ' --ignore-skip-worktree-bits' : '';
    return [`git checkout -q${regardless} ${short(commit)} -- ${file}`];
  };
  const [upstream, ticked] = await Promise.all([
    upstreamChange(repo, session, where, path),
    saveTicks(repo, session, breach),
  ]);
  if (upstream?.isUntouched) return checkout(upstream.base);
  if (locksAbsence(lock)) return [unstage, `rm -f ${file}`];
  if (!lock.tracked) return [unstage, `cp ${quotePath(ticked ?? snapshotFile(session, path))} ${file}`];
  const original = await checkout(session.start_head);
  return ticked ? [...original, `cp ${quotePath(ticked)} ${file}`, `git add -- ${file}`] : original;
}

/** Commands that undo a breach on disk, in the index and, if it was committed, in HEAD. They keep the plan's ticks. */
export async function wayBack(
  repo: Repo,
  session: Session,
  where: Where,
  breach: Breach,
  isCommitted: boolean,
): Promise<string[]> {
  const commit = `git commit -q -m ${quote(`Restore the locked ${breach.path}`)}`;
  return [...(await restoring(repo, session, where, breach)), ...(isCommitted ? [commit] : [])];
}
