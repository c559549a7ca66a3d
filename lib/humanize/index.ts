import type { OtherTool } from '../store/other-tool.ts';
import { isRoundFile } from '../store/session-folder.ts';
import { cancelling, liveHumanize, locksPlan, wayOut } from './live.ts';
import { HUMANIZE_DIR, isStateFile } from './state.ts';

/**
 * The Humanize plugin (PolyArch/humanize), as the rest of rlcr-check knows it.
 * The commit gate asks for the live session at every commit, so the lock and the prose reader load on demand.
 */
export const humanize: OtherTool = {
  name: 'humanize',
  title: 'Humanize',
  homes: [HUMANIZE_DIR, '.humanize-loop.local'],
  recognises: ({ names }) => names.some((name) => isRoundFile(name) || isStateFile(name)),
  read: async (folder) => (await import('./session.ts')).readSession(folder),
  liveIn(root) {
    const live = liveHumanize(root);
    if (!live) return null;
    return {
      tool: humanize,
      dir: live.dir,
      ending: live.state.ending,
      lock: locksPlan(live) ? { path: live.state.plan } : null,
      cancel: cancelling(live),
      checkLock: async (repo, place) => (await import('./lock.ts')).checkLock(repo, live, place),
      wayOut: (impasse, cli) => wayOut(live, impasse, cli),
    };
  },
};
