import type { Subject } from './recheck.ts';

/** Changes whenever the evidence for driven scenarios does, which earns unchanged content another review. */
export function recordedFingerprint({ plan }: Subject): string {
  return plan.scenarios.flatMap(({ id, run }) => (run ? [] : id)).join('\n');
}
