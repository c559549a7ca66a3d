import type { Session } from '../../../schemas/session.ts';
import { openRepo } from '../../git/repo.ts';
import { type Problem, problemsOf } from '../../loop/problem.ts';
import { counted, oneLine } from '../../loop/text.ts';
import { formatProblems } from '../../report/problems.ts';
import { readSession, sessionIds } from '../../store/state.ts';
import { reporting } from '../options.ts';
import { type Printing, reply, warn } from '../output.ts';

function describe({
  id,
  mode,
  status,
  exit,
  plan,
  branch,
  rounds,
  lineage,
  're-acceptance': inherited,
}: Session): string {
  const heading = `${id}  ${exit?.reason ?? status}  ${mode}, ${counted(rounds.length, 'round')}, ${oneLine(plan.path)} on ${branch ?? 'a detached HEAD'}`;
  if (!inherited || !lineage) return heading;
  const commits = `${inherited.inherited_commits.length} inherited and ${inherited.off_loop_commits.length} off-loop commits`;
  return `${heading}\n  from ${oneLine(inherited.source_session ?? 'no session')}, with ${commits}: ${oneLine(lineage.reason, 200)}`;
}

function summarise({
  id,
  mode,
  status,
  exit,
  plan,
  branch,
  rounds,
  lineage,
  're-acceptance': inherited,
}: Session): object {
  return {
    ...{ id, mode, status, exit_reason: exit?.reason ?? null, plan: plan.path, branch, rounds: rounds.length },
    source_session: inherited?.source_session ?? null,
    reason: lineage?.reason ?? null,
  };
}

export const command = reporting('log', 'List the sessions, newest first, and what each went on from').action(
  async (options: Printing) => {
    const { root } = await openRepo(process.cwd());
    const problems: Problem[] = [];
    const sessions = sessionIds(root)
      .reverse()
      .flatMap((id) => {
        try {
          return readSession(root, id);
        } catch (error) {
          problems.push(...problemsOf(error));
          return [];
        }
      });
    if (problems.length > 0 && !options.json) warn(formatProblems(problems));
    const text = sessions.map(describe).join('\n') || 'No session has run here.';
    reply(options, { text, data: { sessions: sessions.map(summarise), problems } });
  },
);
