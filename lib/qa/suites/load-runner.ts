import type { SuiteName } from '../../../schemas/scenario.ts';
import type { Runner } from './runner.ts';

/** Each name in the schema has a file in `runners/` that exports its `runner`. The bundler takes in the whole folder. */
export async function loadRunner(name: SuiteName): Promise<Runner> {
  // biome-ignore lint/style/useTemplate: the build turns a template into a call, in which esbuild sees no path.
  return (await import('./runners/' + name + '.ts')).runner;
}
