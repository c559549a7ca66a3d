import type { ExitReasonFile } from '../../schemas/exit-reason.ts';
import type { Exit, Session } from '../../schemas/session.ts';
import type { Repo } from '../git/repo.ts';
import { describeExit } from '../loop/endings/describe.ts';
import { motivating, type Recovery, recoveryOf } from '../loop/endings/recovery.ts';
import { listed } from '../loop/text/wording.ts';
import { cliCommand } from '../process/installation.ts';
import { runShell, tail } from '../process/run.ts';
import { withFrontmatter } from '../store/frontmatter.ts';
import { exitReasonFile, lineageStubFile } from '../store/layout.ts';
import type { Render } from '../store/templates.ts';
import type { Files } from './render.ts';

const ON_HALT_TIMEOUT_SECONDS = 60;

function whyRestart(sentence: string, { artifacts }: Recovery): string {
  return artifacts.length > 0 ? `${sentence} The way on was to amend ${listed(artifacts)}.` : sentence;
}

export function endingFiles(repo: Repo, session: Session, exit: Exit, render: Render): Files {
  const recovery = recoveryOf(session, exit, cliCommand(repo.root));
  const sentence = describeExit(session, exit);
  const data: ExitReasonFile = {
    schema: 1,
    session: session.id,
    reason: exit.reason,
    trigger: exit.trigger,
    resolution: recovery.resolution,
    artifacts: recovery.artifacts,
    findings: exit.findings,
    commands: recovery.commands,
  };
  const body = render('exit-reason.md', { exit, sentence, recovery, motivating: motivating(session) });
  const files = { [exitReasonFile(session.id)]: withFrontmatter(data, body) };
  if (exit.reason === 'complete') return files;
  const why = whyRestart(sentence, recovery);
  const stub = withFrontmatter({ schema: 1, session: session.id, why }, render('lineage-stub.md', { exit, why }));
  return { ...files, [lineageStubFile(session.id)]: stub };
}

/** Runs the config's `on_halt`, and gives a warning if it failed. */
export async function announceHalt({ root }: Repo, { id, exit, config }: Session): Promise<string | null> {
  if (!config.on_halt || !exit || exit.reason === 'complete') return null;
  const env = { RLCR_SESSION: id, RLCR_REASON: exit.reason, RLCR_EXIT_REASON_FILE: exitReasonFile(id) };
  const { code, stderr } = await runShell(config.on_halt, { cwd: root, env, timeoutSeconds: ON_HALT_TIMEOUT_SECONDS });
  return code === 0 ? null : `The on_halt command failed (exit ${code}). ${tail(stderr, 500)}`.trim();
}
