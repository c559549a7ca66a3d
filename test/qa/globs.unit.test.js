import { expect, test } from 'vitest';
import { matcher } from '../../lib/qa/inputs/globs.ts';

test.for([
  ['app/(shop)/**', 'app/(shop)/page.js', 'app/(blog)/page.js'],
  ['app/(shop)', 'app/(shop)/cart/page.js', 'app/page.js'],
  ['app/[id]', 'app/[id]/page.js', 'app/id/page.js'],
  ['app/[[...slug]]/*.js', 'app/[[...slug]]/page.js', 'app/[[...slug]]/page.css'],
  ['app/\\(shop\\)/**', 'app/(shop)/page.js', 'app/shop/page.js'],
  ['src/*.[jt]s', 'src/a.ts', 'src/a.cs'],
  ['src/*.@(js|ts)', 'src/a.ts', 'src/a.css'],
  ['!(docs)/*.js', 'src/a.js', 'docs/a.js'],
])('%s takes %s and not %s', ([pattern, ...paths]) => {
  expect(paths.map(matcher([pattern]))).toEqual([true, false]);
});
