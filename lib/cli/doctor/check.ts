import { type Diagnosis, failed } from '../../agents/diagnosis.ts';
import { type Problem, problemsOf } from '../../loop/problem.ts';
import { cliCommand } from '../../process/installation.ts';

type Found = Diagnosis | Diagnosis[];
export type Check = () => Found | Promise<Found>;

/** A refusal fails one check, and the others still run. */
export async function runChecks(checks: Check[]): Promise<Diagnosis[]> {
  const attempt = async (check: Check): Promise<Found> => {
    try {
      return await check();
    } catch (error) {
      return problemsOf(error).map(failed);
    }
  };
  return (await Promise.all(checks.map(attempt))).flat();
}

export function runInit(root: string, flags = ''): Pick<Problem, 'fix' | 'commands'> {
  return { fix: 'Run:', commands: [`${cliCommand(root)} init${flags}`] };
}
