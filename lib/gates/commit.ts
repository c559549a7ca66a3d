import { statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import type { Session } from '../../schemas/session.ts';
import { gitOrNull, type Repo } from '../git/repo.ts';
import { stagedPaths } from '../git/work-tree.ts';
import { outermost } from '../loop/plan/locks.ts';
import { type Problem, problemsOf } from '../loop/problem.ts';
import { listed } from '../loop/text/wording.ts';
import { ifPresent, readText, write } from '../store/files.ts';
import { PRIVATE_PATHS, type RoundFile, roundFile, SESSIONS_DIR, sessionDir } from '../store/layout.ts';
import { checkLocks } from '../store/locks.ts';
import { readOpenSession } from '../store/state.ts';

const CHECKED_FILE = `${SESSIONS_DIR}/.checked`;

export interface CommitVerdict {
  problems: Problem[];
  warnings: Problem[];
}

async function checkPrivateFiles(repo: Repo): Promise<Problem[]> {
  const staged = await stagedPaths(repo, PRIVATE_PATHS);
  if (staged.length === 0) return [];
  return [
    {
      code: 'private-files-staged',
      file: staged[0],
      message: `Session files belong to this work tree, and these are staged: ${listed(staged, 5)}.`,
      fix: 'Unstage them. They stay on disk:',
      commands: [`git reset -q -- ${PRIVATE_PATHS.join(' ')}`],
    },
  ];
}

/** On another branch the locked files may rightly differ, so there only a staged change to one counts. */
async function checkIndex(repo: Repo, session: Session): Promise<Problem[]> {
  const breaches = await checkLocks(repo, session, { place: 'index' });
  if (breaches.length === 0 || (await gitOrNull(repo, ['symbolic-ref', '-q', '--short', 'HEAD'])) === session.branch)
    return breaches;
  const staged = await stagedPaths(
    repo,
    session.locks.map(({ path }) => path),
  );
  return breaches.filter(({ file }) => staged.includes(file ?? ''));
}

/** Scaffolds are laid down before the prompt, so a newer one has been written in. Until then no parser is loaded. */
async function checkPaperwork({ root }: Repo, session: Session): Promise<Problem[]> {
  const modified = (kind: RoundFile): number =>
    ifPresent(() => statSync(join(root, roundFile(session, kind))).mtimeMs) ?? 0;
  const [contract, summary] = [modified('contract') > modified('prompt'), modified('summary') > modified('prompt')];
  if (session.status !== 'active' || session.phase !== 'round' || !(contract || summary)) return [];
  const { readContract, readSummary } = await import('../store/paperwork.ts');
  const written = summary ? readSummary(root, session) : null;
  return [
    ...(contract ? readContract(root, session).problems : []),
    ...(written && !written.form?.waiting ? written.problems : []),
  ];
}

/**
 * Lets hooks/gate.sh pass later commits without Node, while no file of the session is newer than this note and the
 * index has the listed paths as the session's first commit had them.
 */
function noteChecked(root: string, { id, start_head, locks }: Session, startedAt: Date): void {
  const lines = [sessionDir(id), start_head, ...outermost(locks.map(({ path }) => path)), ...PRIVATE_PATHS];
  if (lines.some((line) => line.includes('\n'))) return;
  try {
    const text = `${lines.join('\n')}\n`;
    if (readText(root, CHECKED_FILE) !== text) write(root, CHECKED_FILE, text);
    utimesSync(join(root, CHECKED_FILE), startedAt, startedAt);
  } catch {
    // Without the note, the next commit is only slower.
  }
}

/** The pre-commit gate. It touches neither the index nor the user's files. */
export async function checkCommit(repo: Repo): Promise<CommitVerdict> {
  try {
    const startedAt = new Date();
    const session = readOpenSession(repo.root);
    const [staged, breaches, warnings] = await Promise.all([
      checkPrivateFiles(repo),
      session ? checkIndex(repo, session) : [],
      session ? checkPaperwork(repo, session) : [],
    ]);
    if (session && breaches.length + warnings.length === 0) noteChecked(repo.root, session, startedAt);
    return { problems: [...breaches, ...staged], warnings };
  } catch (error) {
    return { problems: problemsOf(error), warnings: [] };
  }
}
