import type { Change } from '../../schemas/receipt.ts';
import { changesBetween, emptyTree } from './content.ts';
import { existing } from './history.ts';
import { cQuoted, git, type Repo } from './repo.ts';

const SCRATCH_REF = 'refs/rlcr/replay';
const SUBMODULE = '160000';

function command({ path, after }: Change): string {
  return after === null ? `D ${cQuoted(path)}` : `M ${after} ${cQuoted(path)}`;
}

/** Those changes whose file `onto` has as they found it, and whose result this clone still has. */
async function applicable(repo: Repo, changes: Change[], onto: string): Promise<Change[]> {
  const objects = changes.flatMap(({ after }) => after?.split(' ')[1] ?? []);
  const [files, kept] = await Promise.all([changesBetween(repo, await emptyTree(repo), onto), existing(repo, objects)]);
  const [there, stored] = [new Map(files.map(({ path, after }) => [path, after])), new Set(kept)];
  return changes.filter(({ path, before, after }) => {
    const [mode, id = ''] = after?.split(' ') ?? [];
    return (there.get(path) ?? null) === before && (after === null || mode === SUBMODULE || stored.has(id));
  });
}

/**
 * A commit that is `onto` with earlier work applied, to compare a branch against. It has `from` for its other parents,
 * is on no ref, and has the same id each time. A file that both changed stays as `onto` has it, so a diff from here
 * may show some of the earlier work again, and never shows anyone else's.
 */
export async function replay(repo: Repo, changes: Change[], onto: string, from: string[]): Promise<string> {
  const script = [
    `commit ${SCRATCH_REF}`,
    'mark :1',
    'committer rlcr-check <> 0 +0000',
    'data <<END\nEarlier work, on a newer base\nEND',
    `from ${onto}`,
    ...from.map((parent) => `merge ${parent}`),
    ...(await applicable(repo, changes, onto)).map(command),
    '',
    `reset ${SCRATCH_REF}`,
    '',
    'get-mark :1',
    '',
  ];
  return (await git(repo, ['fast-import', '--quiet'], script.join('\n'))).trim();
}
