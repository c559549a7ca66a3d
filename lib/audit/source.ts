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
import { currentImpasse } from './audited.ts';
import { Folder, isSession } from './folder.ts';
import { auditHumanize } from './humanize.ts';
import { HUMANIZE_DIR, readHumanizeState } from './humanize-state.ts';
import { isOurs } from './own.ts';

/** Reviewers write absolute paths, and those that lead outside the repository mean nothing here. */
function fromRoot(root: string, path: string): string[] {
  const relative = path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path;
  return /^(?:\/|[A-Za-z]:)|(?:^|\/)\.\.\//.test(relative) ? [] : [relative];
}

/** The Humanize session that `--from` names by its folder or its id, if it names one. */
export async function humanizeSource(
  repo: Repo,
  cwd: string,
  from: string,
): Promise<{ source: Source; notes: string[] } | null> {
  const dir = [resolve(cwd, from), resolve(repo.root, from), join(repo.root, HUMANIZE_DIR, from)].find(isSession);
  const folder = dir === undefined ? null : new Folder(dir);
  if (!folder || isOurs(folder)) return null;
  const { session, audited } = auditHumanize(folder);
  const state = readHumanizeState(folder.dir);
  const recorded = state?.values.get('base_commit') ?? '';
  const [base = null] = /^[\da-f]{40,64}$/.test(recorded) ? await existing(repo, [recorded]) : [];
  const plan = readBytes(folder.dir, 'plan.md');
  const impasse = currentImpasse(audited);
  const parked = listed(idsOf(parkedBlockers(session.findings)), 5);
  const source: Source = {
    id: oneLine(basename(folder.dir)),
    verdict: impasse ? 'impasse' : audited.ending,
    why: impasse
      ? `The Humanize session was at an impasse over ${parked}.`
      : 'The work moves here from a Humanize session.',
    base,
    head: null,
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
