import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT } from '../support/world.js';

test('one line outside lib/humanize imports from it, so that the folder can be deleted', () => {
  const lib = join(PROJECT, 'lib');
  const imports = readdirSync(lib, { recursive: true })
    .filter((file) => file.endsWith('.ts') && !file.startsWith('humanize/'))
    .flatMap(
      (file) =>
        readFileSync(join(lib, file), 'utf8')
          .match(/'[./]+\/humanize\/.*'/g)
          ?.map((path) => [file, path]) ?? [],
    );
  expect(imports).toEqual([['audit/other-tools.ts', "'../humanize/index.ts'"]]);
});
