import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { JournalEntry } from '../../schemas/journal.ts';
import type { Mode, Scope, Session } from '../../schemas/session.ts';
import { readRefs } from '../git/refs.ts';
import type { Repo } from '../git/repo.ts';
import { readWorkTree } from '../git/work-tree.ts';
import { isFolderLock } from '../loop/plan/locks.ts';
import { Refusal } from '../loop/problem.ts';
import { hasImplementer } from '../loop/rounds/archetypes.ts';
import { freshSession } from '../loop/rounds/fresh.ts';
import type { Source } from '../loop/rounds/lineage.ts';
import { cliCommand } from '../process/installation.ts';
import { chooseReviewer, type ReviewerChoice } from '../reviewers/choose.ts';
import { readConfig } from '../store/config.ts';
import { readBytes } from '../store/files.ts';
import { readJournal, writeEntry } from '../store/journal.ts';
import { SESSIONS_DIR, sessionDir, snapshotFile, TEMPLATES_DIR } from '../store/layout.ts';
import { type GivenPlan, takePlan } from '../store/plan.ts';
import { ignorePrivateFiles } from '../store/private-files.ts';
import { whileWriting } from '../store/session-mutexes.ts';
import { formatState, readOpenSession, stateFile, writePointer } from '../store/state.ts';
import { sessionLocks } from '../store/take-locks.ts';
import { closeAbandoned } from './abandoned.ts';
import { defaultBase, namedBase } from './base.ts';
import { endingFiles } from './ending.ts';
import { findInheritance, type Inheritance } from './inheritance.ts';
import { lineageFiles } from './lineage-files.ts';
import { openingFiles } from './opening.ts';
import { entryOf, writeAll } from './publish.ts';
import { type Files, rendererFor } from './render.ts';
import { guidelineFiles } from './review/standards.ts';
import { latestSource, namedSource } from './source.ts';
import { checkCommitted } from './tree-checks.ts';

export interface StartOptions {
  /** Paths are from the repository root. */
  plan: GivenPlan;
  locks: string[];
  mode: Mode;
  scope: Scope;
  /** A session's id or folder, or a source that the caller has read from another tool's files. */
  from?: string | Source;
  reason?: string;
  base?: string;
  maxRounds?: number;
  finalize: boolean;
  reviewer: ReviewerChoice;
  owner: string | null;
}

function refuseIfOpen({ root }: Repo): void {
  const open = readOpenSession(root);
  if (!open) return;
  const cli = cliCommand(root);
  throw new Refusal({
    code: 'session-open',
    file: stateFile(open.id),
    message: `Session ${open.id} is ${open.status}, and a work tree has one session at a time.`,
    fix: `Go on with "${cli} ${open.status === 'active' ? 'next' : 'resume'}", or close it:`,
    commands: [`${cli} cancel`],
  });
}

/** The UTC time to the millisecond, and always after the last id, so that ids sort in the order of their sessions. */
function newId(entries: JournalEntry[]): { id: string; started_at: string } {
  const started_at = new Date(Math.max(Date.now(), Date.parse(entries[0]?.started_at ?? '') + 1 || 0)).toISOString();
  return { id: started_at.replace(/[-:Z]/g, '').replace(/[T.]/g, '-'), started_at };
}

function lineageOf(
  options: StartOptions,
  source: Source | null,
  { boundary, intact }: Inheritance,
): Session['lineage'] {
  const why = source
    ? `The content changed after session ${source.id}.`
    : 'The branch holds work that no session has reviewed.';
  return {
    verdict: source?.verdict ?? null,
    reason: options.reason ?? source?.why ?? why,
    boundary,
    passed: source?.passed ?? [],
    delta_from: options.scope === 'delta-only' && source?.receipt ? intact : null,
  };
}

async function prepare(repo: Repo, options: StartOptions): Promise<{ session: Session; source: Source | null }> {
  const config = readConfig(repo.root);
  const plan = takePlan(repo.root, options.plan, config);
  const [{ head, branch, modified, untracked }, refs] = await Promise.all([readWorkTree(repo), readRefs(repo)]);
  if (head === null) {
    const commands = [`git commit --allow-empty -m 'Initial commit'`];
    throw new Refusal({
      code: 'no-commit',
      message: 'The branch has no commit to start from.',
      fix: 'Make one:',
      commands,
    });
  }
  if (modified.length > 0) throw new Refusal(...checkCommitted(modified));

  const entries = await closeAbandoned(repo, readJournal(repo.commonDir).entries);
  const { from } = options;
  const source =
    typeof from === 'string'
      ? await namedSource(repo, entries, from)
      : (from ?? (await latestSource(repo, entries, refs, branch, plan.path)));
  if (options.scope === 'delta-only' && !source) {
    const message = '--scope delta-only needs an earlier session, and this branch has none for this plan.';
    throw new Refusal({ code: 'source-needed', message, fix: 'Name one with --from, or leave out --scope.' });
  }
  const base = await (options.base
    ? namedBase(repo, head, options.base)
    : defaultBase(repo, { head, branch, refs }, source, entries));
  const inheritance = await findInheritance(repo, source, base, head);
  const terms = {
    ...newId(entries),
    mode: options.mode,
    scope: options.scope,
    finalize: options.finalize,
    owner: options.owner,
    branch,
    target: null,
    base,
    head,
    plan,
    config,
    locks: await sessionLocks(repo, {
      head,
      plan: plan.path,
      extra: options.locks,
      source,
      mode: options.mode,
      config,
    }),
    reviewer: chooseReviewer([options.reviewer, source?.reviewer ?? {}, config.reviewer], plan),
    untracked_at_start: untracked,
    're-acceptance': inheritance?.commits ?? null,
    lineage: inheritance && lineageOf(options, source, inheritance),
  };
  return { session: freshSession(terms, options.maxRounds ?? config.max_rounds, source), source };
}

async function firstFiles(repo: Repo, session: Session, source: Source | null): Promise<Files> {
  const render = rendererFor(repo, session, TEMPLATES_DIR);
  // An override that cannot render an ending must fail now, while it can still be edited.
  endingFiles(
    repo,
    session,
    { reason: 'cancelled', trigger: 'operator', findings: [], detail: '', unreviewed: [] },
    render,
  );
  const snapshots = session.locks.flatMap((lock) => {
    const bytes = isFolderLock(lock) ? null : readBytes(repo.root, lock.path);
    return bytes ? [[snapshotFile(session, lock.path), bytes]] : [];
  });
  const opening = hasImplementer(session.mode) ? openingFiles(repo, session, render) : null;
  return {
    ...Object.fromEntries(snapshots),
    ...(await guidelineFiles(repo, session)),
    ...(await lineageFiles(repo, session, source, render)),
    ...opening?.scaffolds,
    ...opening?.prompt,
    [stateFile(session.id)]: formatState(session),
  };
}

/** Opens a session. Its folder is filled under another name and then renamed, so it is there whole or not at all. */
export function start(repo: Repo, options: StartOptions): Promise<Session> {
  ignorePrivateFiles(repo.commonDir);
  return whileWriting(repo, async () => {
    refuseIfOpen(repo);
    const { session, source } = await prepare(repo, options);
    const staging = join(repo.root, SESSIONS_DIR, '.starting');
    rmSync(staging, { recursive: true, force: true });
    writeAll(staging, await firstFiles(repo, session, source));
    writePointer(repo.root, session);
    writeEntry(repo.commonDir, await entryOf(repo, session));
    renameSync(join(staging, sessionDir(session.id)), join(repo.root, sessionDir(session.id)));
    rmSync(staging, { recursive: true });
    return session;
  });
}
