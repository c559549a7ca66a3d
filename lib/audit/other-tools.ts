import { humanize } from '../humanize/index.ts';
import type { LiveSession, OtherTool } from '../store/other-tool.ts';

/** The one place that names another tool. With an empty list, rlcr-check reads only its own sessions. */
export const OTHER_TOOLS: OtherTool[] = [humanize];

/** Another tool's session that is live in this work tree. */
export function liveOtherSession(root: string): LiveSession | null {
  return OTHER_TOOLS.flatMap((tool) => tool.liveIn(root) ?? [])[0] ?? null;
}
