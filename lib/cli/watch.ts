import { formatProblems } from '../report/terminal/problems.ts';
import { asProblems } from './output.ts';

const INTERVAL_MS = 1000;
const ENTER_SCREEN = '\u001b[?1049h\u001b[?25l';
const LEAVE_SCREEN = '\u001b[?25h\u001b[?1049l';
const WIPE = '\u001b[H\u001b[J';

/** Redraws a view until interrupted. Anywhere but on a terminal, each change is printed after the last. */
export async function watch(view: () => Promise<string>): Promise<void> {
  const { stdout } = process;
  let [shown, isWatching] = ['', true];
  let wake = (): void => {};
  const stop = (): void => {
    isWatching = false;
    wake();
  };
  process.once('SIGINT', stop).once('SIGTERM', stop);
  stdout.once('error', stop).on('resize', () => {
    shown = '';
    wake();
  });

  if (stdout.isTTY) stdout.write(ENTER_SCREEN);
  while (isWatching) {
    // A damaged session is shown like any other, since the operator may be about to mend it.
    const text = await view().catch((error) => formatProblems(asProblems(error)));
    if (!isWatching) break;
    if (text !== shown) stdout.write(stdout.isTTY ? WIPE + text : `${text}\n\n`);
    shown = text;
    await new Promise<void>((done) => {
      const timer = setTimeout(done, INTERVAL_MS);
      wake = () => {
        clearTimeout(timer);
        done();
      };
    });
  }
  // The last view stays behind, with its commands to paste.
  if (stdout.isTTY) stdout.write(`${LEAVE_SCREEN}\r\u001b[K${shown}\n`);
}
