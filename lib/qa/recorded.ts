import { sha256 } from '../git/content.ts';
import { readQaHeader } from '../store/qa/receipt.ts';
import type { Subject } from './subject.ts';

/** Changes whenever the evidence for driven scenarios does, which earns unchanged content another review. */
export function recordedFingerprint({ repo, plan, branch }: Subject): string {
  const recorded = readQaHeader(repo.root, { plan: plan.path, branch })?.recorded ?? [];
  return sha256(JSON.stringify(recorded.map(({ id, digest }) => `${digest} ${id}`).sort()));
}
