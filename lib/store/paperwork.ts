import type { Session } from '../../schemas/session.ts';
import { parseContract, parseSummary } from '../authored/paperwork/parse.ts';
import { checkBlocked } from '../loop/findings/blocked.ts';
import { checkContract, checkSummary } from '../loop/paperwork/checks.ts';
import type { Summary } from '../loop/paperwork/forms.ts';
import { type Problem, problemsOf } from '../loop/problem.ts';
import { readAuthored } from './files.ts';
import { roundFile } from './layout.ts';

export interface Checked<Form> {
  /** Null when it could not be read at all. */
  form: Form | null;
  text: string;
  problems: Problem[];
}

/** Reads and checks something that the implementer wrote. A deleted file reads as an empty one. */
export function readChecked<Form>(
  root: string,
  file: string,
  parse: (text: string, file: string) => Form,
  check: (form: Form) => Problem[],
): Checked<Form> {
  try {
    const text = readAuthored(root, file) ?? '';
    const form = parse(text, file);
    return { form, text, problems: check(form) };
  } catch (error) {
    return { form: null, text: '', problems: problemsOf(error) };
  }
}

export function readContract(root: string, session: Session): Checked<unknown> {
  return readChecked(root, roundFile(session, 'contract'), parseContract, (contract) =>
    checkContract(contract, session),
  );
}

export function readSummary(root: string, session: Session): Checked<Summary> {
  return readChecked(root, roundFile(session, 'summary'), parseSummary, (summary) => [
    ...checkSummary(summary, session),
    ...(summary.blocked ? checkBlocked(summary.blocked, summary.file, session) : []),
  ]);
}
