import { type Audit, type AuditedRound, currentImpasse, isOutOfLoop, locusOfImpasse } from '../../audit/audited.ts';
import { cancelling, locksPlan } from '../../audit/humanize-lock.ts';
import { type LiveHumanize, saysTrue } from '../../audit/humanize-state.ts';
import type { Problem } from '../../loop/problem.ts';
import { oneLine } from '../../loop/text/printable.ts';
import { quote, quotePath } from '../../loop/text/shell-words.ts';
import { listed } from '../../loop/text/wording.ts';
import { describeParked, NEEDS } from './audit.ts';
import { formatProblems } from './problems.ts';

function wayOut(
  live: LiveHumanize,
  plan: string,
  impasse: AuditedRound,
  cli: string,
): Pick<Problem, 'fix' | 'commands'> {
  const file = quotePath(plan);
  const restart = `${cli} start ${file} --mode re-acceptance --from ${quotePath(live.dir)}`;
  if (locusOfImpasse(impasse) === 'requires-external-decision') {
    return {
      fix: 'See to it, and Humanize goes on. Or cancel its loop and go on here, where a finding can be waived:',
      commands: [cancelling(live), restart],
    };
  }
  const ids = impasse.findings.filter(isOutOfLoop).map(({ id }) => id);
  const commit = `git commit -m ${quote(`Amend the plan for ${listed(ids, 5)}`)} -- ${file}`;
  return {
    fix: "Cancel Humanize's loop, amend the plan, and go on here:",
    commands: [
      cancelling(live),
      `\${EDITOR:-vi} ${file}`,
      ...(saysTrue(live.state, 'plan_tracked') ? [commit] : []),
      restart,
    ],
  };
}

/** The impasse that a live Humanize session is at, with the way out. */
export function impasseProblems(live: LiveHumanize, { audited, session }: Audit, cli: string): Problem[] {
  const impasse = currentImpasse(audited);
  if (!impasse) return [];
  return [
    {
      code: 'humanize-impasse',
      file: live.dir,
      message: `Round ${impasse.round} ended at an impasse: all that is left needs ${NEEDS[locusOfImpasse(impasse)]}.`,
      detail: describeParked(impasse)
        .map((line) => line.trim())
        .join('\n'),
      ...wayOut(live, session.plan.path, impasse, cli),
    },
  ];
}

export function describeLive(live: LiveHumanize, { audited }: Audit, problems: Problem[]): string {
  const { dir, state } = live;
  const isIntact = problems.every(({ code }) => code === 'humanize-impasse');
  const lock = locksPlan(live)
    ? `It locks ${state.plan ?? 'its plan'}${isIntact ? ', which is unchanged' : ''}.`
    : 'Its plan is no longer locked.';
  return [
    oneLine(`No session of rlcr-check is open here, but Humanize session ${dir} is ${state.ending}. ${lock}`),
    ...audited.notes.map((note) => `note: ${oneLine(note)}`),
    formatProblems(problems),
  ]
    .join('\n')
    .trimEnd();
}
