import { openRepo } from '../../git/repo.ts';
import { cliCommand } from '../../process/installation.ts';
import { formatProblems } from '../../report/problems.ts';
import { statusOf } from '../../report/status-json.ts';
import { describeEnding } from '../../report/step.ts';
import { type Inspection, inspect } from '../../session/inspect.ts';
import { checkLocks } from '../../store/locks.ts';
import { readOpenSession } from '../../store/state.ts';
import { reporting } from '../options.ts';
import { EXIT, type ExitCode, type Printing, reply } from '../output.ts';

const NEXT_STOP: Record<Inspection['action'], [would: string, code: ExitCode]> = {
  wait: ['let the agent wait, and count nothing', EXIT.ok],
  bounce: ['be sent back', EXIT.unfinished],
  'halt-blocked': ['halt with an impasse and no review, since the summary has a blocked block', EXIT.operator],
  'count-unchanged': [
    'count a stalled round with no review, since nothing changed after the last one',
    EXIT.unfinished,
  ],
  review: ['have the work reviewed', EXIT.ok],
  complete: ['write the receipt', EXIT.ok],
  void: ['void the attestation, since the content changed', EXIT.unfinished],
};

export const command = reporting(
  'check',
  'Check locks, contract and summary, and say what the next stop would do',
).action(async (options: Printing) => {
  const repo = await openRepo(process.cwd());
  const session = readOpenSession(repo.root);
  if (!session) return reply(options, { text: 'No session is open here.', data: { next_stop: null, problems: [] } });

  const status = statusOf(session, cliCommand(repo.root));
  if (session.status === 'halted') {
    const problems = await checkLocks(repo, session, { place: 'work tree' });
    const text = `${describeEnding(repo.root, session)}\n${formatProblems(problems)}`.trimEnd();
    return reply(options, { text, data: { next_stop: null, problems, ...status }, code: EXIT.operator });
  }
  const found = await inspect(repo, session);
  const [would, code] = NEXT_STOP[found.action];
  const problems = found.action === 'bounce' ? found.problems : [];
  const text = `Session ${session.id}, ${session.phase === 'finalize' ? 'finalize' : `round ${session.round}`}: the next stop would ${would}.`;
  reply(options, {
    text: `${text}\n${formatProblems(problems)}`.trimEnd(),
    data: { next_stop: found.action, problems, ...status },
    code,
  });
});
