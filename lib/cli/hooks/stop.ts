import { json } from 'node:stream/consumers';
import { openRepo } from '../../git/repo.ts';
import { describeStep } from '../../report/step.ts';
import { advance } from '../../session/advance.ts';

export async function run(): Promise<void> {
  const payload = (await json(process.stdin).catch(() => ({}))) as { session_id?: string };
  const repo = await openRepo(process.cwd());
  const step = await advance(repo, { agent: payload.session_id, askedAt: performance.timeOrigin });
  if (step.kind === 'no-session' || step.kind === 'busy') return;
  const text = describeStep(repo.root, step);
  const goesOn = step.kind === 'opened' || step.kind === 'bounced';
  process.stdout.write(JSON.stringify(goesOn ? { decision: 'block', reason: text } : { systemMessage: text }));
}
