/** A coverage provider for vitest, which is how it tells a worker's code that a test file begins and ends. */
import { RECORDER, type Recorder } from '../preload/protocol.ts';

const recorder = (process as unknown as Record<symbol, Recorder | undefined>)[RECORDER];

function nothing(): void {}

export default {
  startCoverage: (): void => recorder?.start(globalThis),
  takeCoverage: (): void => recorder?.take(),
  stopCoverage: nothing,
  getProvider() {
    let options: unknown;
    return {
      name: 'rlcr-check',
      initialize(vitest: { config: { coverage: unknown } }): void {
        options = vitest.config.coverage;
      },
      resolveOptions: (): unknown => options,
      clean: nothing,
      onAfterSuiteRun: nothing,
      generateCoverage: nothing,
      reportCoverage: nothing,
    };
  },
};
