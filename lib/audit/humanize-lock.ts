import type { Repo } from '../git/repo.ts';
import type { LiveSession } from '../store/other-tool.ts';

export const cancelling = (live: LiveSession) => live.cancel;
export const checkHumanizeLock = (repo: Repo, live: LiveSession, place: 'index') => live.checkLock(repo, place);
