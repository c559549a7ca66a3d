import { type Change, type Receipt, receipt } from '../../schemas/receipt.ts';
import { textsAt } from '../git/blobs.ts';
import { filesAdded, filesNaming, isContent, listTree, RECEIPTS_DIR } from '../git/content.ts';
import type { Repo } from '../git/repo.ts';
import { unique } from '../loop/lists.ts';
import { type Problem, problemsOf } from '../loop/problem.ts';
import { parseStored } from './frontmatter.ts';
import { journalReceiptsNaming } from './journal.ts';

const NEWEST = 10;

export function receiptFile(id: string): string {
  return `${RECEIPTS_DIR}/${id}.md`;
}

export function parseReceipt(text: string, file: string): Receipt {
  const fix = 'This receipt covers nothing. Restore it from git, or delete it and have the work accepted again.';
  return parseStored(text, receipt, { file, code: 'receipt-invalid', fix }).data;
}

export interface Shelf {
  /** Newest first. */
  receipts: Receipt[];
  unreadable: Problem[];
}

async function readReceipts(repo: Repo, commit: string, files: string[]): Promise<Shelf> {
  const paths = files
    .filter((path) => path.endsWith('.md'))
    .sort()
    .reverse();
  const shelf: Shelf = { receipts: [], unreadable: [] };
  for (const [path, text] of await textsAt(repo, commit, paths)) {
    try {
      shelf.receipts.push(parseReceipt(text, path));
    } catch (error) {
      shelf.unreadable.push(...problemsOf(error).slice(0, 1));
    }
  }
  return shelf;
}

/** The blob that each change leaves, or else the one that it deletes. */
function blobsOf(changes: Change[]): string[] {
  return changes.flatMap(({ before, after }) => (after ?? before)?.split(' ')[1] ?? []);
}

/** The receipts in a commit that name its content or a file version of these changes. No other could cover it. */
export async function receiptsAbout(
  repo: Repo,
  commit: string,
  content: string,
  changes: Change[],
): Promise<Receipt[]> {
  const files = await filesNaming(repo, commit, RECEIPTS_DIR, [content, ...blobsOf(changes)]);
  return (await readReceipts(repo, commit, files)).receipts;
}

/** The receipts that may be of work in these commits of a branch: the journal's, and those that the commits add. */
export async function receiptsAmong(repo: Repo, head: string, commits: string[], edits: Change[]): Promise<Receipt[]> {
  const added = unique(edits.map(({ path }) => path)).filter((path) => !isContent(path));
  const committed = await readReceipts(repo, head, added);
  return [...journalReceiptsNaming(repo.commonDir, new Set([...commits, ...blobsOf(edits)])), ...committed.receipts];
}

/** The receipts that a branch has committed since `from`. */
export async function receiptsAdded(repo: Repo, from: string, commit: string): Promise<Shelf> {
  return readReceipts(repo, commit, await filesAdded(repo, from, commit, RECEIPTS_DIR));
}

/** The newest few of a commit's receipts. */
export async function newestReceipts(repo: Repo, commit: string): Promise<Shelf> {
  const paths = (await listTree(repo, commit, [`${RECEIPTS_DIR}/`], ['-r'])).map(({ path }) => path);
  return readReceipts(repo, commit, paths.slice(-NEWEST));
}
