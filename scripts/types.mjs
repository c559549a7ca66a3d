import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** Ships the declarations that the public API reaches, and no others. */
export function writeTypes() {
  const emitted = mkdtempSync(join(tmpdir(), 'rlcr-types-'));
  execFileSync(
    'tsc',
    ['--noEmit', 'false', '--declaration', '--emitDeclarationOnly', '--noCheck', '--rootDir', '.', '--outDir', emitted],
    { stdio: ['ignore', 2, 2] },
  );

  const reached = new Set(['index']);
  for (const module of reached) {
    const text = readFileSync(join(emitted, 'lib', `${module}.d.ts`), 'utf8').replace(
      /from '(\..*)\.ts'/g,
      (_, path) => {
        reached.add(join(dirname(module), path));
        return `from '${path}.mjs'`;
      },
    );
    mkdirSync(dirname(join('dist/types', module)), { recursive: true });
    writeFileSync(join('dist/types', `${module}.d.mts`), text);
  }
  rmSync(emitted, { recursive: true });
}
