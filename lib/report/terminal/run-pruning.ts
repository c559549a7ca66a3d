import type { Pruning } from '../../loop/run/pruning.ts';
import { oneLine } from '../../loop/text/printable.ts';
import { quote } from '../../loop/text/shell-words.ts';

/** `age` is how old a session had to be, as it was typed. */
export function describePruning({ sessions, work_trees }: Pruning, age: string, isDryRun: boolean): string {
  const items = [
    ...sessions.map(({ id, plan, kept }) => ({ name: `session ${id} (${plan})`, kept })),
    ...work_trees.map(({ path, kept }) => ({ name: `work tree ${path}`, kept })),
  ];
  if (items.length === 0) return `Nothing to prune: no closed session is older than ${age}, and run has no work tree.`;
  const lines = items.map(({ name, kept }) =>
    oneLine(kept === null ? `${isDryRun ? 'Would remove' : 'Removed'} ${name}` : `Kept ${name}: ${kept}`),
  );
  const branches = work_trees.filter(({ kept }) => kept === null).map(({ branch }) => quote(branch));
  if (!isDryRun && branches.length > 0) lines.push(`Branches are kept. To delete: git branch -D ${branches.join(' ')}`);
  return lines.join('\n');
}
