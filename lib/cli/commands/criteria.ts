import { openRepo } from '../../git/repo.ts';
import { criteriaInFull } from '../../loop/plan/describe.ts';
import { givenPlan, readPlan } from '../../store/plan.ts';
import { example, reporting } from '../options.ts';
import { type Printing, reply } from '../output.ts';

export const command = reporting('criteria', 'Show the criteria that a session would read from a plan')
  .argument('<plan>', 'a markdown file, or - for standard input')
  .addHelpText('after', example('rlcr-check criteria docs/plan.md'))
  .action(async (typed: string, flags: Printing) => {
    const cwd = process.cwd();
    // Reading a plan needs no repository.
    const { root } = await openRepo(cwd).catch(() => ({ root: cwd }));
    const plan = readPlan(root, await givenPlan(root, cwd, typed));
    const { format, title, criteria, warnings = [] } = plan;
    reply(flags, { text: criteriaInFull(plan).join('\n'), data: { format, title, criteria, warnings } });
  });
