import { openRepo } from '../../git/repo.ts';
import { oneLine } from '../../loop/text/printable.ts';
import { cliCommand } from '../../process/installation.ts';
import { statusOf } from '../../report/json/status.ts';
import { waive } from '../../session/operator.ts';
import { example, reporting, someText } from '../options.ts';
import { type Printing, reply } from '../output.ts';

export const command = reporting('waive', 'Accept the work without these findings, criteria or scenarios')
  .argument('<id...>', 'each waiver covers only what it names')
  .requiredOption('--reason <text>', 'goes in the receipt', someText)
  .addHelpText('after', example("rlcr-check waive F-4 AC-3 --reason 'Moved to the next release'"))
  .action(async (ids: string[], options: Printing & { reason: string }) => {
    const repo = await openRepo(process.cwd());
    const session = await waive(repo, ids.flatMap((id) => id.split(',')).filter(Boolean), options.reason);
    const cli = cliCommand(repo.root);
    const next = session.status === 'halted' ? `To go on: ${cli} resume` : 'The next review takes this into account.';
    reply(options, { text: `Waived ${oneLine(ids.join(', '))}. ${next}`, data: statusOf(session, cli) });
  });
