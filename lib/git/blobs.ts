import { git, gitFailure, type Repo, records, tryGit } from './repo.ts';

/** `<id> <type> <size>`, or how a link could not be followed and the size of what git says about it. */
const WITH_CONTENT = /^(?:[0-9a-f]+ (\w+)|symlink|dangling|loop|notdir) (\d+)$/;

/** The text of those of these files that a commit has. A link within the repository stands for its target. */
export async function textsAt(repo: Repo, commit: string, paths: string[]): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  const wanted = paths.filter((path) => !path.includes('\n'));
  if (wanted.length === 0) return texts;
  const args = ['cat-file', '--batch', '--follow-symlinks'];
  const result = await tryGit(repo, args, wanted.map((path) => `${commit}:${path}\n`).join(''));
  if (result.code !== 0) throw gitFailure(args, result);
  let at = 0;
  for (const path of wanted) {
    const start = result.stdout.indexOf('\n', at) + 1;
    const [, type, size] = WITH_CONTENT.exec(result.stdout.toString('utf8', at, start - 1)) ?? [];
    at = size === undefined ? start : start + Number(size) + 1;
    if (type === 'blob') texts.set(path, new TextDecoder().decode(result.stdout.subarray(start, at - 1)));
  }
  return texts;
}

/** In bytes, in the order asked. An object that the repository lacks has none. */
export async function blobSizes(repo: Pick<Repo, 'root'>, ids: string[]): Promise<number[]> {
  const output = await git(repo, ['cat-file', '--batch-check=%(objectsize)'], `${ids.join('\n')}\n`);
  return records(output, '\n').map((line) => Number(line) || 0);
}
