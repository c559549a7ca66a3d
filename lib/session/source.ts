import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { lineageStub } from '../../schemas/exit-reason.ts';
import type { JournalEntry } from '../../schemas/journal.ts';
import type { Session } from '../../schemas/session.ts';
import { type Refs, trunkTips } from '../git/refs.ts';
import type { Repo } from '../git/repo.ts';
import { idsOf } from '../loop/lists.ts';
import { problemsOf, Refusal } from '../loop/problem.ts';
import type { Source } from '../loop/rounds/lineage.ts';
import { listed } from '../loop/text/wording.ts';
import { readBytes, readText } from '../store/files.ts';
import { parseStored } from '../store/frontmatter.ts';
import { lineageStubFile, sessionFile } from '../store/layout.ts';
import { hasArrived, hasLanded } from '../store/published.ts';
import { readSession, stateFile } from '../store/state.ts';
import { entryOf } from './publish.ts';

/** A restart is the way out of a session whose files are lost or corrupt, so it does without them. */
function ifReadable<Value>(read: () => Value): Value | null {
  try {
    return read();
  } catch (error) {
    if (problemsOf(error).some(({ code }) => code === 'newer-schema')) throw error;
    return null;
  }
}

function sourceOf(repo: Repo, entry: JournalEntry): Source {
  const { id, receipt } = entry;
  const root = [repo.root, entry.work_tree].find((tree) => existsSync(join(tree, stateFile(id)))) ?? repo.root;
  const session: Session | null = ifReadable(() => readSession(root, id));
  const stub = { file: lineageStubFile(id), code: 'stub-invalid', fix: '' };
  const rows = session?.scenarios ?? receipt?.scenarios ?? [];
  return {
    id,
    verdict: entry.verdict ?? 'cancelled',
    why: receipt ? null : ifReadable(() => parseStored(readText(root, stub.file) ?? '', lineageStub, stub).data.why),
    base: entry.base,
    head: entry.head,
    receipt,
    reviewer: entry.reviewer,
    locks: entry.locks,
    plan: {
      path: entry.plan,
      text: readBytes(root, sessionFile(id, 'plan.md'))?.toString() ?? null,
      sha256: entry.locks.find(({ path }) => path === entry.plan)?.sha256 ?? null,
    },
    findings: session?.findings ?? [],
    next_finding: entry.next_finding,
    waivers: session?.waivers ?? receipt?.waivers ?? [],
    passed: idsOf(rows.filter(({ result }) => result === 'pass')),
  };
}

/** The session that `--from` names, by its id or its folder. */
export async function namedSource(repo: Repo, entries: JournalEntry[], from: string): Promise<Source> {
  const id = basename(from);
  const onDisk = existsSync(join(repo.root, stateFile(id)));
  const entry =
    entries.find((known) => known.id === id) ?? (onDisk ? await entryOf(repo, readSession(repo.root, id)) : null);
  if (entry) return sourceOf(repo, entry);
  throw new Refusal({
    code: 'source-unknown',
    message: `${from} is neither a session of this repository nor a Humanize session folder.`,
    fix:
      entries.length > 0
        ? `Name one of: ${listed(idsOf(entries), 5)}.`
        : 'Leave out --from: there is no earlier session.',
  });
}

/** The latest session on this branch for this plan, unless its work is done with: pushed as accepted, or merged. */
export async function latestSource(
  repo: Repo,
  entries: JournalEntry[],
  refs: Refs,
  branch: string | null,
  plan: string,
): Promise<Source | null> {
  const entry = entries.find((known) => !known.open && known.branch === branch && known.plan === plan);
  if (!entry) return null;
  const remoteTips = refs.branches.filter(({ remote }) => remote !== null).map(({ tip }) => tip);
  if (entry.pushed?.accepted && (await hasArrived(repo, entry, remoteTips))) return null;
  if (entry.receipt && (await hasLanded(repo, entry.receipt, trunkTips(refs, branch)))) return null;
  return sourceOf(repo, entry);
}
