import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { blobSizes } from './blobs.ts';
import { CONTENT_ONLY, emptyTree } from './content.ts';
import { git, type Repo, records, tryGit } from './repo.ts';

export interface FileDiff {
  /** From the top of the work tree, also for a file in a submodule. */
  path: string;
  /** The same, unless it was renamed. */
  oldPath: string;
  patch: string;
}

interface Entry extends FileDiff {
  /** Null on a side where the file does not exist. */
  before: { mode: string; id: string } | null;
  after: { mode: string; id: string } | null;
}

/** Two states of one repository. `prefix` is where it lies in the work tree: empty, or a submodule's folder. */
interface Comparison {
  repo: Repo;
  prefix: string;
  from: string;
  to: string;
}

const SUBMODULE = '160000';
const RAW_RECORD = /:(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]+)|\w+)\0([^\0]+)\0/gy;
/** What git takes for binary is read up to this size, a few files at a time, to see whether it is. */
const SECOND_LOOK = { bytes: 8 * 2 ** 20, files: 16 };
/** Shares that only binary data has. UTF-16 is half NULs, and compressed data is about half undecodable. */
const SHARE_OF_BINARY = { nul: 0.5, undecodable: 0.2 };
/** Past this many changed files, a submodule is another project's release, and too large to hold in memory. */
const SUBMODULE_FILES = 2000;

/** A file that changes its type, say to a link, gets two patches under the same first line. */
function patchesIn(text: string): string[] {
  const patches: string[] = [];
  for (const patch of text.split(/(?<=\n)(?=diff --git )/)) {
    const continues = patches.at(-1)?.startsWith(patch.slice(0, patch.indexOf('\n') + 1));
    patches.push(continues ? patches.pop() + patch : patch);
  }
  return patches;
}

/** Plumbing, so that no user setting for colour, prefixes or external diffs changes what a reviewer sees. */
async function diffTree({ repo, prefix, from, to }: Comparison, more: string[]): Promise<Entry[]> {
  const flags = ['--raw', '-z', '-p', '-M', '--no-abbrev', '--ignore-submodules=none'];
  const prefixes = [`--src-prefix=a/${prefix}`, `--dst-prefix=b/${prefix}`];
  const output = await git(repo, ['-c', 'core.quotePath=false', 'diff-tree', ...flags, ...prefixes, from, to, ...more]);
  const raw = [...output.matchAll(RAW_RECORD)];
  const patches = patchesIn(output.slice(raw.reduce((length, [record]) => length + record.length, 1)));
  const side = (mode = '', id = ''): Entry['before'] => (/^0+$/.test(mode) ? null : { mode, id });
  return raw.map(([, oldMode, newMode, oldId, newId, oldName, name = ''], at) => ({
    path: prefix + name,
    oldPath: prefix + (oldName ?? name),
    patch: patches[at] ?? '',
    before: side(oldMode, oldId),
    after: side(newMode, newId),
  }));
}

/** The patch without its NULs, or null if it is of no text. */
function asText(patch: string): string | null {
  if (!patch.includes('\0')) return patch;
  const lines = patch.slice(patch.indexOf('\n@@'));
  const withoutNul = lines.replaceAll('\0', '');
  const decoded = withoutNul.replace(/[^\P{Cc}\t\n\r]|\ufffd/gu, '');
  const isBinary =
    1 - withoutNul.length / lines.length > SHARE_OF_BINARY.nul ||
    1 - decoded.length / withoutNul.length > SHARE_OF_BINARY.undecodable;
  return isBinary ? null : `${patch.replaceAll('\0', '')}\\ The file holds NUL bytes, which are left out here\n`;
}

/** One NUL byte, or the attribute `-diff`, makes git call any file binary. These are the patches of those that are text. */
async function hiddenText(comparison: Comparison, entries: Entry[]): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  const binary = entries.filter(({ patch }) => patch.includes('\nBinary files '));
  if (binary.length === 0) return texts;
  const ids = binary.flatMap(({ before, after }) => [before ?? after, after ?? before].map((side) => side?.id ?? ''));
  const sizes = await blobSizes(comparison.repo, ids);
  const small = binary.filter((_, at) => Math.max(...sizes.slice(2 * at, 2 * at + 2)) <= SECOND_LOOK.bytes);
  for (let at = 0; at < small.length; at += SECOND_LOOK.files) {
    const paths = small.slice(at, at + SECOND_LOOK.files).flatMap(({ path, oldPath }) => [path, oldPath]);
    const pathspecs = paths.map((path) => `:(literal)${path.slice(comparison.prefix.length)}`);
    for (const { path, patch } of await diffTree(comparison, ['--text', '--', ...pathspecs])) {
      const text = asText(patch);
      if (text !== null) texts.set(path, text);
    }
  }
  return texts;
}

/** Why the lines that changed in a submodule cannot be shown, if they cannot. */
async function obstacleIn({ repo, from, to }: Comparison): Promise<string | null> {
  const args = ['diff-tree', '-r', '-z', '--name-only', from, to, '--'];
  const listing = existsSync(join(repo.root, '.git')) ? await tryGit(repo, args) : null;
  if (listing?.code !== 0) return "This clone lacks the submodule's commits";
  const { length } = records(listing.stdout.toString(), '\0');
  return length > SUBMODULE_FILES ? `${length} files differ in the submodule` : null;
}

/** The two commits of a submodule, and the files that differ between them. */
async function withinSubmodule(outer: Comparison, { before, after, ...diff }: Entry): Promise<FileDiff[]> {
  const inner = {
    repo: { ...outer.repo, root: join(outer.repo.root, diff.path.slice(outer.prefix.length)) },
    prefix: `${diff.path}/`,
    from: before?.mode === SUBMODULE ? before.id : await emptyTree(outer.repo),
    to: after?.id ?? '',
  };
  const obstacle = await obstacleIn(inner);
  if (obstacle) return [{ ...diff, patch: `${diff.patch}\\ ${obstacle}, so its lines cannot be shown\n` }];
  return [diff, ...(await compare(inner, []))];
}

async function compare(comparison: Comparison, pathspecs: string[]): Promise<FileDiff[]> {
  const entries = await diffTree(comparison, pathspecs);
  const texts = await hiddenText(comparison, entries);
  const diffs: FileDiff[] = [];
  for (const entry of entries) {
    const { path, oldPath, patch, after } = entry;
    if (after?.mode === SUBMODULE) diffs.push(...(await withinSubmodule(comparison, entry)));
    else diffs.push({ path, oldPath, patch: texts.get(path) ?? patch });
  }
  return diffs;
}

/** Every changed line between two commits or trees, file by file, whatever the settings and attributes say. */
export function fileDiffs(repo: Repo, from: string, to: string, only?: string): Promise<FileDiff[]> {
  return compare({ repo, prefix: '', from, to }, only ? ['--', `:(literal)${only}`] : CONTENT_ONLY);
}
