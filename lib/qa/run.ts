import type { Capture, QaReceipt } from '../../schemas/qa.ts';
import { readWorkTree } from '../git/work-tree.ts';
import { whileWritingQa } from '../store/qa-receipt.ts';
import { inParallel, runCase } from './runner.ts';
import { lineOf, saveReceipt } from './save.ts';
import { type Decision, type Selection, smokeFailure } from './select.ts';
import type { Request } from './subject.ts';
import { readPrior, type Survey, selectNow, survey } from './survey.ts';

export interface RunOptions {
  /** Nothing may carry. */
  full: boolean;
  jobs?: number;
  signal?: AbortSignal;
  onProgress?: (activity: string) => void;
}

export const FULL_ON_REQUEST = 'a full run was asked for';

type Ran = Map<string, { capture: Capture; reason: string }>;

function stillToRun({ decisions }: Selection, ran: Ran): Decision[] {
  return decisions.filter(({ action, case: { id, run } }) => action === 'run' && run && !ran.has(id));
}

/** A result says nothing about a commit if the tree moved while it was being captured. */
async function hasMoved({ repo, head }: Survey): Promise<boolean> {
  const tree = await readWorkTree(repo);
  return tree.head !== head || tree.modified.length > 0;
}

async function conclude(found: Survey, prior: QaReceipt | null, selection: Selection, ran: Ran): Promise<QaReceipt> {
  const moved = ran.size > 0 && (await hasMoved(found));
  const captures = new Map<string, Capture>();
  const lines = selection.decisions.map(({ case: one, action, reason, current }) => {
    const [live, earlier] = [ran.get(one.id), prior?.captures.get(one.id)];
    const holds = live !== undefined || action === 'carry' || current;
    if (live) captures.set(one.id, { ...live.capture, dirty: live.capture.dirty || moved });
    else if (earlier && holds) captures.set(one.id, { ...earlier, held_at: found.head });
    // A driven result that must be driven again is dropped, so that no later run carries it.
    // Uncommitted edits may yet be undone, and so they drop nothing.
    else if (earlier && found.modified.length > 0) captures.set(one.id, earlier);
    return lineOf(one, holds, live?.reason ?? reason);
  });
  return saveReceipt(found, {
    full_run_reason: selection.fullRunReason,
    recorded: prior?.recorded ?? [],
    lines,
    captures,
  });
}

/** Runs what the selection says, smoke first, and stores the receipt. A run that is cut short stores nothing. */
export async function runQa(
  request: Request,
  { jobs = 1, signal, onProgress, ...options }: RunOptions,
): Promise<QaReceipt> {
  onProgress?.('Choosing the scenarios to run');
  const found = await survey(request);
  const ran: Ran = new Map();
  let full = options.full ? FULL_ON_REQUEST : null;
  const first = await selectNow(found, readPrior(found), full);
  let pending = stillToRun(first, ran);

  for (;;) {
    const total = ran.size + pending.length;
    let begun = ran.size;
    const runAll = (decisions: Decision[]): Promise<void> =>
      inParallel(decisions, jobs, async ({ case: one, reason, smoke }) => {
        begun += 1;
        onProgress?.(`Running scenario ${begun} of ${total}: ${one.id}`);
        const capture = await runCase(found, one, signal);
        ran.set(one.id, { capture, reason });
        if (smoke && capture.result !== 'pass') full ??= first.fullRunReason ?? smokeFailure(one.id);
      });
    await runAll(pending.filter(({ smoke }) => smoke));
    await runAll(pending.filter(({ smoke }) => !smoke));

    // Select again: the smoke may have failed, or a scenario may have rebuilt a file that a carried one reads.
    const receipt = await whileWritingQa(found.repo, async () => {
      const prior = readPrior(found);
      const selection = await selectNow(found, prior, full);
      pending = stillToRun(selection, ran);
      signal?.throwIfAborted();
      return pending.length === 0 ? conclude(found, prior.value, selection, ran) : null;
    });
    if (receipt) return receipt;
  }
}
