import { type Audit, currentImpasse, isOutOfLoop, locusOfImpasse } from '../../audit/audited.ts';
import { idsOf } from '../../loop/lists.ts';
import type { Problem } from '../../loop/problem.ts';
import { oneLine } from '../../loop/text/printable.ts';
import type { LiveSession } from '../../store/other-tool.ts';
import { NEEDS } from '../content/of-audit.ts';
import { describeParked } from './audit.ts';
import { formatProblems } from './problems.ts';

/** The impasse that another tool's live session is at, with the way out. */
export function impasseProblems(live: LiveSession, { audited }: Audit, cli: string): Problem[] {
  const impasse = currentImpasse(audited);
  if (!impasse) return [];
  const locus = locusOfImpasse(impasse);
  return [
    {
      file: live.dir,
      message: `Round ${impasse.round} ended at an impasse: all that is left needs ${NEEDS[locus]}.`,
      detail: describeParked(impasse).join('\n'),
      ...live.wayOut({ locus, ids: idsOf(impasse.findings.filter(isOutOfLoop)) }, cli),
    },
  ];
}

export function describeLive(live: LiveSession, { audited }: Audit, breaches: Problem[], impasse: Problem[]): string {
  const { tool, dir, ending, lock } = live;
  const locking = lock
    ? `It locks ${lock.path ?? 'its plan'}${breaches.length === 0 ? ', which is unchanged' : ''}.`
    : 'Its plan is no longer locked.';
  return [
    oneLine(`No session of rlcr-check is open here, but ${tool.title} session ${dir} is ${ending}. ${locking}`),
    ...audited.notes.map((note) => `note: ${oneLine(note)}`),
    formatProblems([...breaches, ...impasse]),
  ]
    .join('\n')
    .trimEnd();
}
