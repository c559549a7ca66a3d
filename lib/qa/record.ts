import type { Capture, QaPayload, QaReceipt } from '../../schemas/qa.ts';
import { isDriven } from '../../schemas/scenario.ts';
import { type Problem, Refusal } from '../loop/problem.ts';
import { quotePath } from '../loop/text/shell-words.ts';
import { listed, short } from '../loop/text/wording.ts';
import { cliCommand } from '../process/installation.ts';
import { type Found, whileWritingQa } from '../store/qa/receipt.ts';
import { digest } from './inputs/fingerprint.ts';
import type { Decision, Surveyed } from './scenarios/decision.ts';
import { asEvidence } from './scenarios/evidence.ts';
import { lineOf, saveReceipt } from './scenarios/save.ts';
import { inputsNow, readPrior, type Survey, selectNow, stamp, survey } from './scenarios/survey.ts';
import type { Request } from './subject.ts';

type Entry = QaPayload['scenarios'][number];

function caseNamed(cases: Surveyed[], id: string): Surveyed | undefined {
  const fold = (name: string): string => name.normalize().toLowerCase();
  const alike = cases.filter((one) => fold(one.id) === fold(id));
  return alike.length === 1 ? alike[0] : alike.find((one) => one.id === id);
}

/** Pairs each row of the payload with its driven case, or refuses with every row that has none. */
function matchCases({ cases, repo, plan }: Survey, payload: QaPayload): Map<Surveyed, Entry> {
  const matched = new Map<Surveyed, Entry>();
  const problems: Problem[] = [];
  const driven = cases.filter(isDriven).map(({ id }) => id);
  for (const entry of payload.scenarios) {
    const one = caseNamed(cases, entry.id);
    if (!one) {
      const fix = driven.length > 0 ? `Name any of: ${listed(driven, 30)}.` : 'Add it to the plan, with no "run".';
      problems.push({ code: 'scenario-unknown', message: `${plan.path} has no scenario ${entry.id}.`, fix });
    } else if (!isDriven(one)) {
      problems.push({
        code: 'scenario-not-driven',
        message: `Scenario ${one.id} has a command, and only running it gives it a result.`,
        fix: 'Take it out of the payload, and run:',
        commands: [`${cliCommand(repo.root)} qa run ${quotePath(plan.path)}`],
      });
    } else if (matched.has(one)) {
      problems.push({
        code: 'scenario-duplicate',
        message: `The payload has ${one.id} twice.`,
        fix: 'Keep one of them.',
      });
    } else matched.set(one, entry);
  }
  if (problems.length > 0) throw new Refusal(...problems.slice(0, 20));
  return matched;
}

function refuseCarry({ case: { id }, action, reason }: Decision, prior: Found<QaReceipt>, head: string): Problem[] {
  const refusal = (
    code: Problem['code'],
    why: string,
    fix = 'Drive it, and record its result and evidence.',
  ): Problem[] => [{ code, message: `Scenario ${id} cannot be carried: ${why}.`, fix }];
  if (!prior.value) return refusal('carry-no-receipt', prior.lacking);
  const capture = prior.value.captures.get(id);
  if (!capture) return refusal('carry-absent', 'the prior receipt has no row for it');
  if (capture.result !== 'pass')
    return refusal('carry-not-passed', `its result at ${short(capture.head)} was ${capture.result}`);
  if (capture.head === head && action === 'carry') {
    return refusal(
      'carry-same-head',
      'it was recorded at the same head',
      'Take it out of the payload: it counts already.',
    );
  }
  return action === 'run' ? refusal('carry-stale', `qa plan would run it, because ${reason}`) : [];
}

function evidenceDigest({
  id,
  result,
  evidence,
  content,
  dirty,
  definition,
  contract,
  inputs,
}: Capture): QaReceipt['recorded'][number] {
  return { id, digest: digest([result, evidence, content, dirty, definition, contract, [...inputs]]) };
}

function liveCaptures(found: Survey, entries: Map<Surveyed, Entry>): Capture[] {
  return [...entries].flatMap(([one, { carried, result, evidence }]) => {
    if (carried || !result) return [];
    const text = asEvidence(evidence ?? '', one);
    return stamp(found, one, { result, evidence: text, seconds: null, inputs: inputsNow(found, one.inputs) });
  });
}

async function merge(found: Survey, entries: Map<Surveyed, Entry>): Promise<QaReceipt> {
  const { head } = found;
  const prior = readPrior(found);
  const live = liveCaptures(found, entries);
  const captures = new Map([...(prior.value?.captures ?? []), ...live.map((one) => [one.id, one] as const)]);
  // The new rows take part, so that a smoke scenario that fails in this payload stops its carries.
  const { decisions } = await selectNow(found, prior, null, captures);
  const carried = new Set([...entries].filter(([, entry]) => entry.carried).map(([{ id }]) => id));
  const problems = decisions.filter((one) => carried.has(one.case.id)).flatMap((one) => refuseCarry(one, prior, head));
  if (problems.length > 0) throw new Refusal(...problems.slice(0, 20));

  const sameHead = prior.value?.head === head ? prior.value : null;
  const earlier = new Map(sameHead?.lines.filter(({ holds }) => holds).map(({ id, reason }) => [id, reason]));
  const lines = decisions.map(({ case: one, action, reason, current }) => {
    if (live.some(({ id }) => id === one.id)) return lineOf(one, true, 'it was driven and recorded');
    const holds = current || (action === 'carry' && (carried.has(one.id) || earlier.has(one.id)));
    const capture = captures.get(one.id);
    if (holds && capture) captures.set(one.id, { ...capture, held_at: head });
    if (holds) return lineOf(one, true, earlier.get(one.id) ?? reason);
    return lineOf(one, false, action === 'carry' ? `it can be carried by qa run: ${reason}` : reason);
  });
  const untouched = prior.value?.recorded.filter(({ id }) => !live.some((one) => one.id === id)) ?? [];
  const recorded = [...untouched, ...live.map(evidenceDigest)];
  return saveReceipt(found, { full_run_reason: sameHead?.full_run_reason ?? null, recorded, lines, captures });
}

/** Takes the rows of driven scenarios: all of them, or none if any is refused. */
export async function recordQa(request: Request, payload: QaPayload): Promise<QaReceipt> {
  const found = await survey(request);
  const entries = matchCases(found, payload);
  return whileWritingQa(found.repo, () => merge(found, entries));
}
