import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { ReviewerSettings } from '../../schemas/reviewer.ts';
import type { Repo } from '../git/repo.ts';
import { oneLine } from '../loop/text/printable.ts';
import { write } from '../store/files.ts';
import { SESSIONS_DIR } from '../store/layout.ts';
import { templates } from '../store/templates.ts';
import { callReviewer } from './callers.ts';

/** Beside the sessions, which is where a reviewer has to read long diffs. */
const PROBE_FILE = `${SESSIONS_DIR}/.probe.txt`;

/** Makes one real call that can be answered only by reading a file. Gives the cause of a failure, or null. */
export async function probeReviewer(repo: Repo, reviewer: ReviewerSettings): Promise<string | null> {
  if (reviewer.name === 'checks') return null;
  const word = randomUUID();
  write(repo.root, PROBE_FILE, `${word}\n`);
  try {
    const prompt = templates()('reviewer-probe.md', { file: PROBE_FILE });
    const reply = await callReviewer({ repo, session: { id: 'doctor', round: 0, reviewer }, prompt });
    if (reply.kind === 'outage') return reply.cause;
    return reply.text.includes(word) ? null : `It did not read the file. It answered: ${oneLine(reply.text, 500)}`;
  } finally {
    rmSync(join(repo.root, PROBE_FILE), { force: true });
  }
}
