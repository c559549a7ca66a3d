import type { Session } from '../../schemas/session.ts';
import type { Repo } from '../git/repo.ts';
import { hasImplementer } from '../loop/rounds/archetypes.ts';
import { cliCommand } from '../process/installation.ts';
import { statusOf } from '../report/json/status.ts';
import { describeStep } from '../report/terminal/step.ts';
import { advance, type Step, type Stop } from '../session/advance.ts';
import { noSession } from '../session/operator.ts';
import { promptFile } from '../store/layout.ts';
import { EXIT, type ExitCode, type Printing, reply } from './output.ts';
import { withProgress } from './progress.ts';

function exitCodeOf(step: Step): ExitCode {
  const exit = 'session' in step ? step.session.exit : null;
  if (!exit) return EXIT.unfinished;
  return exit.reason === 'complete' ? EXIT.ok : EXIT.operator;
}

function replyWithStep({ root }: Repo, step: Step, printing: Printing, code: ExitCode): void {
  const text = describeStep(root, step);
  const data = {
    step: step.kind,
    message: text,
    problems: step.kind === 'bounced' ? step.problems : [],
    prompt_file: step.kind === 'opened' ? promptFile(step.session) : null,
    ...('session' in step && printing.json && statusOf(step.session, cliCommand(root))),
  };
  reply(printing, { text, data, code });
}

export async function endRound(repo: Repo, printing: Printing, stop: Stop = {}): Promise<void> {
  const step = await withProgress((onProgress) => advance(repo, { ...stop, onProgress }));
  if (step.kind === 'no-session') throw noSession(repo.root);
  replyWithStep(repo, step, printing, exitCodeOf(step));
}

/** Prints the implementer's prompt or, where there is no implementer, goes straight to the verdict. */
export async function carryOn(repo: Repo, session: Session, printing: Printing): Promise<void> {
  if (hasImplementer(session.mode)) replyWithStep(repo, { kind: 'opened', session }, printing, EXIT.ok);
  else await endRound(repo, printing);
}
