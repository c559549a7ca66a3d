import { sha256 } from '../git/content.ts';
import { git, type Repo, tryGit } from '../git/repo.ts';
import { stagedPaths } from '../git/work-tree.ts';
import type { Problem } from '../loop/problem.ts';
import { quote, quotePath } from '../loop/text/shell-words.ts';
import { readBytes } from '../store/files.ts';
import { breachesIn, breachMessage } from '../store/locks.ts';
import { cancelling, type LiveHumanize, locksPlan } from './live.ts';

function cannotTell(live: LiveHumanize, file: string, message: string): Problem[] {
  const fix = 'Humanize cannot go on with it either. Restore the file, or cancel the session:';
  return [{ code: 'humanize-unreadable', file, message, fix, commands: [cancelling(live)] }];
}

async function isCommitted(repo: Repo, path: string, blob: string): Promise<boolean> {
  return (await tryGit(repo, ['rev-parse', '-q', '--verify', `HEAD:${path}`])).stdout.toString().trim() === blob;
}

/** Holds the plan against Humanize's copy of it. In the index only a staged change counts, as the branch may be another. */
export async function checkLock(repo: Repo, live: LiveHumanize, place: 'work tree' | 'index'): Promise<Problem[]> {
  if (!locksPlan(live)) return [];
  const { dir, state } = live;
  const [path, copy] = [state.plan, `${dir}/plan.md`];
  if (path === null) {
    return cannotTell(
      live,
      `${dir}/${state.name}`,
      'The state of the live Humanize session names no plan in this repository.',
    );
  }
  if (place === 'index' && !(await git(repo, ['--literal-pathspecs', 'diff', '--cached', '--name-only', '--', path])))
    return [];
  const bytes = readBytes(repo.root, copy);
  if (!bytes) return cannotTell(live, copy, 'The live Humanize session has lost its copy of the plan.');

  const file = quotePath(path);
  const unstage = `git rm -q -f --cached -- ${file}`;
  const tracked = state.values.get('plan_tracked')?.toLowerCase() !== 'false';
  const blob = (await git(repo, ['hash-object', `--path=${path}`, '--', copy])).trim();
  const [breach] = await breachesIn(repo, [{ path, sha256: sha256(bytes), blob, tracked }], { place });
  const isAdded = !tracked && place === 'index' && (await stagedPaths(repo, [path])).length > 0;
  if (!breach && !isAdded) return [];
  const recommit = tracked && place === 'work tree' && !(await isCommitted(repo, path, blob));
  return [
    {
      code: 'lock-as-spec',
      file: path,
      message: breach
        ? `${breachMessage(breach, place, 'spec')} Humanize session ${dir} holds the lock.`
        : `Humanize session ${dir} began with this plan untracked, and refuses to go on once it is in git.`,
      fix: `To amend it, first cancel that session with "${cancelling(live)}". Otherwise restore it:`,
      commands: [
        ...(isAdded ? [unstage] : []),
        ...(breach ? [`cp ${quotePath(copy)} ${file}`] : []),
        ...(tracked ? [`git add -- ${file}`] : []),
        ...(recommit
          ? [
              `git diff --cached --quiet -- ${file} || git commit -q -m ${quote(`Restore the locked ${path}`)} -- ${file}`,
            ]
          : []),
      ],
    },
  ];
}
