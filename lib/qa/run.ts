import type { Capture, QaReceipt } from '../../schemas/qa.ts';
import { readWorkTree } from '../git/work-tree.ts';
import { whileWritingQa } from '../store/qa/receipt.ts';
import { inParallel, runCase } from './scenarios/runner.ts';
import { lineOf, saveReceipt } from './scenarios/save.ts';
import { type Decision, type Selection, smokeFailure } from './scenarios/select.ts';
import { readPrior, type Survey, selectNow, survey } from './scenarios/survey.ts';
import type { Request } from './subject.ts';

export interface RunOptions {
  /** Nothing may carry. */
  full: boolean;
  jobs?: number;
  signal?: AbortSignal;
  onProgress?: (activity: string) => void;
}

export const FULL_ON_REQUEST = 'a full run was asked for';

/** The live results so far. */
type Ran = Map<string, { capture: Capture; reason: string }>;

/** The smoke comes first and alone, since its result may call for a full run. */
function nextBatch({ decisions }: Selection, ran: Ran): Decision[] {
  const pending = decisions.filter(({ action, case: { id, run } }) => action === 'run' && run && !ran.has(id));
  return pending.some(({ smoke }) => smoke) ? pending.filter(({ smoke }) => smoke) : pending;
}

/**
 * Results that came before their turn in the plan, as a smoke's does, and whose inputs this batch then rebuilt.
 * Only a scenario further up the plan can void one, so the runs come to an end.
 */
function overtakenBy(batch: Decision[], { cases, fingerprint }: Survey, ran: Ran): string[] {
  const ids = new Set(batch.map((decision) => decision.case.id));
  return cases
    .slice(cases.findIndex(({ id }) => ids.has(id)))
    .filter(({ id }) => !ids.has(id))
    .filter(({ id }) => [...(ran.get(id)?.capture.inputs ?? [])].some(([name, was]) => fingerprint(name) !== was))
    .map(({ id }) => id);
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
  let selection = await selectNow(found, readPrior(found), full);

  for (;;) {
    const batch = nextBatch(selection, ran);
    const total = selection.decisions.filter(({ action, case: { run } }) => action === 'run' && run).length;
    let begun = ran.size;
    await inParallel(batch, jobs, async ({ case: one, reason, smoke }) => {
      begun += 1;
      onProgress?.(`Running scenario ${begun} of ${total}: ${one.id}`);
      const capture = await runCase(found, one, signal);
      ran.set(one.id, { capture, reason });
      if (smoke && capture.result !== 'pass') full ??= selection.fullRunReason ?? smokeFailure(one.id);
    });
    for (const id of overtakenBy(batch, found, ran)) ran.delete(id);

    // Select again: the smoke may have failed, or a scenario may have rebuilt a file that a carried one reads.
    const receipt = await whileWritingQa(found.repo, async () => {
      const prior = readPrior(found);
      selection = await selectNow(found, prior, full);
      signal?.throwIfAborted();
      return nextBatch(selection, ran).length === 0 ? conclude(found, prior.value, selection, ran) : null;
    });
    if (receipt) return receipt;
  }
}
