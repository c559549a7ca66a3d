import { installGates } from '../../gates/install.ts';
import { openRepo } from '../../git/repo.ts';
import { cliCommand } from '../../process/installation.ts';
import { createConfig, ignorePrivateFiles } from '../../store/config.ts';
import { CONFIG_FILE } from '../../store/layout.ts';
import { pointedSessionId } from '../../store/state.ts';
import { reporting } from '../options.ts';
import { type Printing, reply } from '../output.ts';

export const command = reporting('init', 'Install the git gates and a config; safe to run again').action(
  async (options: Printing) => {
    const repo = await openRepo(process.cwd());
    await installGates(repo);
    ignorePrivateFiles(repo.commonDir);
    // An open session has locked the config's absence.
    const files = pointedSessionId(repo.root) === null && createConfig(repo.root) ? [CONFIG_FILE] : [];
    const lines = [
      'The commit and push gates are live, and your other hooks still run.',
      ...files.map((file) => `Wrote ${file}.`),
      `Next: ${cliCommand(repo.root)} start <plan>`,
    ];
    reply(options, { text: lines.join('\n'), data: { files } });
  },
);
