import { Option } from 'commander';
import { readGateState } from '../../gates/install.ts';
import { openRepo, type Repo } from '../../git/repo.ts';
import { allTreesStatus, readStatus } from '../../report/json/work-trees.ts';
import { readAllTrees } from '../../report/work-trees.ts';
import { example, reporting } from '../options.ts';
import { type Printing, reply } from '../output.ts';
import { watch } from '../watch.ts';

async function dataHere(repo: Repo): Promise<object> {
  return (await readStatus(repo)) ?? { id: null, status: null, gates_problem: (await readGateState(repo)).problem };
}

export const command = reporting('status', 'Show the open session, or else the last one')
  .option('--all', 'show that of each work tree, those that need you first')
  .addOption(new Option('--watch', 'redraw on every change, until Ctrl-C').conflicts('json'))
  .addHelpText('after', example('rlcr-check status', 'rlcr-check status --all --watch'))
  .action(async (options: Printing & { all?: boolean; watch?: boolean }) => {
    const repo = await openRepo(process.cwd());
    if (options.json)
      return reply(options, {
        text: '',
        data: options.all ? allTreesStatus(await readAllTrees(repo)) : await dataHere(repo),
      });
    // What measures the width of text takes as long to load as Node takes to start.
    const { describeAll, describeHere } = await import('../status-screen.ts');
    const describe = options.all ? describeAll : describeHere;
    if (options.watch) return watch(() => describe(repo));
    reply(options, { text: await describe(repo), data: {} });
  });
