import { openRepo } from '../../git/repo.ts';
import { reporting } from '../options.ts';
import type { Printing } from '../output.ts';
import { endRound } from '../step.ts';

export const command = reporting('next', 'End the round: check it, have it reviewed, and print what follows').action(
  async (options: Printing) => endRound(await openRepo(process.cwd()), options, { askedAt: performance.timeOrigin }),
);
