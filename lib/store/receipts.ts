import { type Receipt, receipt } from '../../schemas/receipt.ts';
import { listTree, RECEIPTS_DIR, readBlob } from '../git/content.ts';
import type { Repo } from '../git/repo.ts';
import { type Problem, problemsOf } from '../loop/problem.ts';
import { parseStored } from './frontmatter.ts';

export function receiptFile(id: string): string {
  return `${RECEIPTS_DIR}/${id}.md`;
}

export function parseReceipt(text: string, file: string): Receipt {
  const fix = 'This receipt covers nothing. Restore it from git, or delete it and have the work accepted again.';
  return parseStored(text, receipt, { file, code: 'receipt-invalid', fix }).data;
}

/** The receipts that a commit holds, newest first and read only as far as the caller goes. */
export async function* committedReceipts(
  repo: Repo,
  commit: string,
  unreadable: Problem[] = [],
): AsyncGenerator<Receipt> {
  const entries = await listTree(repo, commit, [`${RECEIPTS_DIR}/`], ['-r']);
  for (const { id, path } of entries.filter((entry) => entry.path.endsWith('.md')).reverse()) {
    try {
      yield parseReceipt((await readBlob(repo, id)).toString(), path);
    } catch (error) {
      unreadable.push(...problemsOf(error).slice(0, 1));
    }
  }
}
