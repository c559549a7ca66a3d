import type { ReportFinding } from './shape.ts';

/** Blockers that wait on the operator, then those that the loop can fix, then minor findings. */
export function urgency({ severity }: Pick<ReportFinding, 'severity'>, isParked: boolean): number {
  if (severity === 'minor') return 0;
  return (isParked ? 3 : 1) + Number(severity === 'critical');
}
