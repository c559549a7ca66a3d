import { basename, join, resolve } from 'node:path';
import { sha256 } from '../git/content.ts';
import { existing } from '../git/history.ts';
import type { Repo } from '../git/repo.ts';
import { parkedBlockers } from '../loop/findings/ledger.ts';
import { idsOf } from '../loop/lists.ts';
import type { Source } from '../loop/rounds/lineage.ts';
import { oneLine } from '../loop/text/printable.ts';
import { listed } from '../loop/text/wording.ts';
import { readBytes } from '../store/files.ts';
import { SessionFolder } from '../store/session-folder.ts';
import { currentImpasse } from './audited.ts';
import { isSession, otherToolOf } from './find.ts';
import { auditOther } from './other.ts';
import { OTHER_TOOLS } from './other-tools.ts';

/** Reviewers write absolute paths, and those that lead outside the repository mean nothing here. */
function fromRoot(root: string, path: string): string[] {
  const relative = path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path;
  return /^(?:\/|[A-Za-z]:)|(?:^|\/)\.\.\//.test(relative) ? [] : [relative];
}

/** Another tool's session, if `--from` names one by its folder or its id. */
export async function otherSource(
  repo: Repo,
  cwd: string,
  from: string,
): Promise<{ source: Source; notes: string[] } | null> {
  const inHomes = OTHER_TOOLS.flatMap(({ homes }) => homes).map((home) => join(repo.root, home, from));
  const dir = [resolve(cwd, from), resolve(repo.root, from), ...inHomes].find(isSession);
  const folder = dir === undefined ? null : new SessionFolder(dir);
  const tool = folder && otherToolOf(folder);
  if (!tool) return null;
  const other = await tool.read(folder);
  const { session, audited } = await auditOther(folder, tool, other);
  const [base = null] = other.base ? await existing(repo, [other.base]) : [];
  const plan = readBytes(folder.dir, 'plan.md');
  const impasse = currentImpasse(audited);
  const parked = listed(idsOf(parkedBlockers(session.findings)), 5);
  const source: Source = {
    id: oneLine(basename(folder.dir)),
    verdict: impasse ? 'impasse' : audited.ending,
    why: impasse
      ? `The ${tool.title} session was at an impasse over ${parked}.`
      : `The work moves here from a ${tool.title} session.`,
    base,
    head: null,
    hasWork: true,
    receipt: null,
    reviewer: null,
    locks: [],
    waivers: [],
    passed: [],
    plan: { path: session.plan.path, text: plan?.toString() ?? null, sha256: plan && sha256(plan) },
    findings: session.findings.map((finding) => ({
      ...finding,
      fix_paths: finding.fix_paths.flatMap((path) => fromRoot(repo.root, path)),
    })),
    next_finding: session.next_finding,
  };
  const unread = audited.rounds.at(-1)?.unread;
  return {
    source,
    notes: unread ? ['Its last review could not be read, so its open findings may be out of date.'] : [],
  };
}
