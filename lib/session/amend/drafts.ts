import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Session } from '../../../schemas/session.ts';
import { gitOrNull, type Repo } from '../../git/repo.ts';
import { recoveryOf } from '../../loop/endings/recovery.ts';
import { unique } from '../../loop/lists.ts';
import { lockOn } from '../../loop/plan/locks.ts';
import { Refusal } from '../../loop/problem.ts';
import { runEditor } from '../../process/editor.ts';
import { cliCommand } from '../../process/installation.ts';
import { readAuthored, readBytes, write } from '../../store/files.ts';
import { sessionFile, snapshotFile } from '../../store/layout.ts';

/** The new text of a locked file. It is kept beside the session until the whole amendment is known to be good. */
export interface Draft {
  path: string;
  /** Where the operator wrote it. */
  origin: string;
  text: string;
}

/** In git's order, so that it is the editor that commit messages open in. */
async function editorOf(repo: Repo): Promise<string | undefined> {
  const { GIT_EDITOR, VISUAL, EDITOR } = process.env;
  const configured = await gitOrNull(repo, ['config', 'core.editor']);
  return GIT_EDITOR || configured || VISUAL || EDITOR || (process.stdin.isTTY ? 'vi' : undefined);
}

/** The plan, and any other locked file that the impasse is about. */
function filesToAmend({ root }: Repo, session: Session): string[] {
  const artifacts = session.exit ? recoveryOf(session, session.exit, cliCommand(root)).artifacts : [];
  return unique([session.plan.path, ...artifacts.filter((path) => lockOn(path, session.locks)?.sha256)]);
}

/** Has the operator edit copies, so that leaving the editor in any way changes nothing. */
export async function editDrafts(repo: Repo, session: Session): Promise<Draft[]> {
  const { root } = repo;
  const folder = sessionFile(session.id, 'amending');
  const files = filesToAmend(repo, session).map((path) => ({ path, origin: `${folder}/${path}` }));
  const refuse = (cause: string): Refusal =>
    new Refusal({
      code: 'editor-failed',
      file: session.plan.path,
      line: 1,
      message: `${cause} The session is as it was.`,
      fix: `Set EDITOR to one that waits, such as "code --wait", or run: ${cliCommand(root)} amend --file <new plan>`,
    });
  const editor = await editorOf(repo);
  if (!editor) throw refuse('There is no terminal, and no editor is set.');
  rmSync(join(root, folder), { recursive: true, force: true });
  for (const { path, origin } of files) {
    write(root, origin, readBytes(root, path) ?? readBytes(root, snapshotFile(session, path)) ?? '');
  }
  const ended = runEditor(
    editor,
    files.map(({ origin }) => resolve(root, origin)),
    root,
  );
  if (ended !== 0)
    throw refuse(`The editor "${editor}" ended with ${typeof ended === 'number' ? 'exit code ' : ''}${ended}.`);
  return files.map((file) => ({ ...file, text: readAuthored(root, file.origin) ?? '' }));
}
