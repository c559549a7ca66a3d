import type { Session } from '../../schemas/session.ts';
import { isUnresolved } from '../loop/locus.ts';
import { oneLine } from '../loop/text.ts';
import { describeEnding } from './step.ts';

export function formatStatus(root: string, session: Session): string {
  const { progress, discovery } = session.budgets;
  return [
    `${session.id}  ${session.mode}  ${session.status}  round ${session.round}`,
    `progress ${progress.used}/${progress.limit}  discovery ${discovery.used}/${discovery.limit}`,
    ...session.findings.filter(isUnresolved).map(({ id, status, title }) => `${id} ${status}: ${oneLine(title)}`),
    describeEnding(root, session),
  ].join('\n');
}
