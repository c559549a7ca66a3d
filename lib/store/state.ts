import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { type Session, sessionHeader, sessionLedger } from '../../schemas/session.ts';
import { type Origin, parseJson } from '../authored/data.ts';
import { Refusal } from '../loop/problem.ts';
import { cliCommand } from '../process/installation.ts';
import { listDir, readBytes, write } from './files.ts';
import { parseStored, withFrontmatter } from './frontmatter.ts';
import { POINTER_FILE, SESSIONS_DIR, sessionDir, sessionFile } from './layout.ts';
import { type Pointer, readPointer } from './pointer.ts';

// The ledger is JSON in a closing fence: YAML reads it far too slowly once it holds hundreds of findings.
const LEDGER_OPENS = '\n```json\n';
const LEDGER_CLOSES = '\n```\n';

export function stateFile(id: string): string {
  return sessionFile(id, 'state.md');
}

/** One key to a line, and one item of a list to a line, so that `grep F-3` finds a finding. */
function ledgerJson(ledger: object): string {
  const lines = Object.entries(ledger).map(([key, value]) =>
    Array.isArray(value) && value.length > 0
      ? `"${key}": [\n${value.map((item) => `  ${JSON.stringify(item)}`).join(',\n')}\n]`
      : `"${key}": ${JSON.stringify(value)}`,
  );
  return `{\n${lines.join(',\n')}\n}`;
}

export function formatState(session: Session): string {
  const part = (shape: object): object =>
    Object.fromEntries(
      Object.keys(shape)
        .map((key) => [key, session[key as keyof Session]])
        .filter(([, value]) => value !== undefined),
    );
  const intro = `# Session ${session.id}\n\nrlcr-check writes this file; \`rlcr-check status\` shows it. Its ledger follows.\n`;
  const ledger = ledgerJson(part(sessionLedger.shape));
  return withFrontmatter(part(sessionHeader.shape), `${intro}${LEDGER_OPENS}${ledger}${LEDGER_CLOSES}`);
}

export function parseState(text: string, origin: Origin): Session {
  try {
    const { data, body } = parseStored(text, sessionHeader, origin);
    const [start, end] = [body.indexOf(LEDGER_OPENS), body.lastIndexOf(LEDGER_CLOSES)];
    if (start < 0 || end <= start) throw new Refusal({ ...origin, message: 'The ledger at its end is not whole.' });
    return { ...data, ...parseJson(body.slice(start + LEDGER_OPENS.length, end), sessionLedger, origin) };
  } catch (error) {
    const [cause] = error instanceof Refusal ? error.problems : [];
    if (cause?.code !== origin.code) throw error;
    throw new Refusal({ ...cause, message: 'The state file is corrupt or cut off.', detail: cause.message });
  }
}

export function readSession(root: string, id: string): Session {
  const origin = {
    file: stateFile(id),
    code: 'state-corrupt' as const,
    fix: `Close the session, which keeps its files, and start again: ${cliCommand(root)} cancel`,
  };
  const bytes = readBytes(root, origin.file);
  if (!bytes) throw new Refusal({ ...origin, message: 'The state file is missing.' });
  return parseState(bytes.toString(), origin);
}

/** Oldest first. A folder with no state file is a session that was closed because its state was lost. */
export function sessionIds(root: string): string[] {
  return listDir(root, SESSIONS_DIR).filter((id) => !id.startsWith('.') && existsSync(join(root, stateFile(id))));
}

/** The session that the pointer names. It may be closed, if a kill came between the two writes. */
export function pointedSessionId(root: string): string | null {
  const pointer = readPointer(root);
  if (pointer === 'absent') return null;
  if (pointer === 'corrupt') return sessionIds(root).at(-1) ?? null;
  return existsSync(join(root, sessionDir(pointer.id))) ? pointer.id : null;
}

export function readOpenSession(root: string): Session | null {
  const id = pointedSessionId(root);
  const session = id === null ? null : readSession(root, id);
  return session?.status === 'closed' ? null : session;
}

/** The open session, or else the last one. */
export function readLatestSession(root: string): Session | null {
  const id = pointedSessionId(root) ?? sessionIds(root).at(-1);
  return id === undefined ? null : readSession(root, id);
}

export function writePointer(root: string, { id, locks, owner }: Session): void {
  const text = JSON.stringify({ schema: 1, id, locks, owner } satisfies Pointer);
  if (readBytes(root, POINTER_FILE)?.toString() !== text) write(root, POINTER_FILE, text);
}

export function removePointer(root: string): void {
  rmSync(join(root, POINTER_FILE), { force: true });
}

/** The one write that makes a change to a session real. */
export function writeState(root: string, session: Session): void {
  if (session.status !== 'closed') writePointer(root, session);
  write(root, stateFile(session.id), formatState(session));
  if (session.status === 'closed') removePointer(root);
}
