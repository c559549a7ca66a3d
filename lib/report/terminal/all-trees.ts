import { isBlocker } from '../../loop/findings/ledger.ts';
import { oneLine, printable } from '../../loop/text/printable.ts';
import { quotePath } from '../../loop/text/shell-words.ts';
import { counted } from '../../loop/text/wording.ts';
import { criteriaOf, metOfAll } from '../content/criteria.ts';
import { standingOf } from '../content/of-session.ts';
import { type AllTrees, needsOperator, type TreeSession } from '../work-trees.ts';
import { nextActions } from './next-action.ts';
import { verdictLine } from './overview.ts';
import { formatProblems } from './problems.ts';
import { drawLine, type Line, type Screen, wrapped } from './screen.ts';

/** Commands are for the top of their own work tree, so those of another begin by going there. */
function waysOn(tree: TreeSession, here: string): string[] {
  const goThere = tree.root === here ? [] : [`cd ${quotePath(tree.root)}`];
  return nextActions(tree.session, tree.moment).flatMap(({ advice, commands }) => [
    `  ${oneLine(advice)}${commands.length > 0 ? ':' : ''}`,
    ...(commands.length > 0 ? [...goThere, ...commands] : []).map((command) => `    ${printable(command)}`),
  ]);
}

function describeTree(tree: TreeSession, here: string, screen: Screen): string {
  const { root, session, moment } = tree;
  const { id, plan, branch, exit, findings } = session;
  const progress = `${metOfAll(criteriaOf(session))} criteria met, ${counted(findings.filter(isBlocker).length, 'blocker')}`;
  const why = exit && needsOperator(tree) ? wrapped(standingOf(session).sentence, screen.columns - 2) : [];
  const lines: Line[] = [
    ['  ', [oneLine(plan.title || plan.path), 'strong'], ` on ${branch ?? 'a detached HEAD'}`],
    [`  ${progress}, `, [`session ${id}`, 'faint']],
    ...why.map((text) => [`  ${text}`]),
    ...(moment.gatesOff ? [['  ', ['GATES OFF', 'bad'], ` Run ${moment.cli} init there.`] satisfies Line] : []),
  ];
  return [
    drawLine(verdictLine(session, moment), screen),
    `  ${oneLine(root)}${root === here ? ' (here)' : ''}`,
    ...lines.map((line) => drawLine(line, screen)),
    ...(needsOperator(tree) ? waysOn(tree, here) : []),
  ].join('\n');
}

/** `here` is the top of the work tree that the command runs in. */
export function formatAllTrees({ sessions, damaged }: AllTrees, here: string, screen: Screen): string {
  const needy = damaged.length + sessions.filter(needsOperator).length;
  const waiting = needy === 0 ? 'none needs you' : `${needy} ${needy === 1 ? 'needs' : 'need'} you`;
  return [
    ...damaged.map(({ root, problems }) => {
      const heading = `${screen.paint('UNREADABLE', 'bad')}\n  ${oneLine(root)}`;
      return `${heading}\n${formatProblems(problems).replace(/^/gm, '  ')}`;
    }),
    ...sessions.map((tree) => describeTree(tree, here, screen)),
    `${counted(sessions.length + damaged.length, 'session')}; ${waiting}.`,
  ].join('\n\n');
}
