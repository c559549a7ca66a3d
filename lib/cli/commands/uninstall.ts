import { CONFIG_FILE } from '../../authored/locations.ts';
import { uninstallGates } from '../../gates/install.ts';
import { openRepo } from '../../git/repo.ts';
import { applyEdits, uninstallEdits } from '../../hosts/install.ts';
import { removeUneditedConfig } from '../../store/config.ts';
import { reporting } from '../options.ts';
import { type Printing, reply } from '../output.ts';

export const command = reporting('uninstall', 'Undo init; sessions, receipts and an edited config are kept').action(
  async (options: Printing) => {
    const repo = await openRepo(process.cwd());
    const edits = uninstallEdits(repo.root);
    const notes = await uninstallGates(repo);
    applyEdits(repo.root, edits);
    const files = [...(removeUneditedConfig(repo.root) ? [CONFIG_FILE] : []), ...edits.keys()];
    const lines = [
      'The gates are removed, and git runs your earlier hooks directly again.',
      ...notes,
      ...files.map((file) => (edits.get(file) ? `Took the hooks out of ${file}.` : `Removed ${file}.`)),
    ];
    reply(options, { text: lines.join('\n'), data: { files } });
  },
);
