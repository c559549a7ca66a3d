import type { Finding, Session } from '../../schemas/session.ts';
import { isBlocker } from '../loop/findings/ledger.ts';
import { sessionFile } from '../store/layout.ts';

/** Characters. Each blocker gets a share of `all`, within the other two. */
const ROOM = { all: 40_000, least: 400, most: 4000 };
const ONE_LINE = 500;

function fileOf({ id, round }: Session, finding: Finding): string {
  return sessionFile(id, `round-${round}-finding-${finding.id}.md`);
}

/** The finding as prompts show it. A long one is cut, and says where the rest is. */
export function capped(finding: Finding, session: Session): Finding {
  const share = ROOM.all / session.findings.filter(isBlocker).length;
  const room = Math.floor(Math.min(Math.max(share, ROOM.least), ROOM.most));
  const { title, detail, note, amendment } = finding;
  if (Math.max(title.length, note.length) <= ONE_LINE && Math.max(detail.length, amendment?.length ?? 0) <= room) {
    return finding;
  }
  const cut = (text: string, limit: number): string => (text.length > limit ? `${text.slice(0, limit)}…` : text);
  return {
    ...finding,
    title: cut(title, ONE_LINE),
    detail: `${cut(detail, room)}\n\n[Cut short. The whole finding is in ${fileOf(session, finding)}]`.trim(),
    note: cut(note, ONE_LINE),
    amendment: amendment && cut(amendment, room),
  };
}

/** The whole text of each blocker that prompts cut. */
export function longFindingFiles(session: Session): Record<string, string> {
  const long = session.findings.filter((finding) => isBlocker(finding) && capped(finding, session) !== finding);
  const whole = ({ id, title, detail, note, amendment }: Finding): string =>
    [`# ${id}: ${title}`, detail, note && `Latest ruling: ${note}`, amendment && `Proposed amendment: ${amendment}`]
      .filter(Boolean)
      .join('\n\n');
  return Object.fromEntries(long.map((finding) => [fileOf(session, finding), `${whole(finding)}\n`]));
}
