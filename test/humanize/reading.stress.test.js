import { describe, expect, test } from 'vitest';
import { readReview } from '../../lib/humanize/prose/review.ts';
import { admissionsIn } from '../../lib/humanize/reach/admissions.ts';
import { restartLocusIn } from '../../lib/loop/findings/admission.ts';
import { expectLabels, filesOf, LABELLED } from '../audit/cases.js';
import { folder } from '../support/loop.js';

describe('every label is still met when the files are saved another way', () => {
  test.each(
    Object.entries({
      'a BOM and CRLF': (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`,
      'trailing spaces': (text) => text.replaceAll('\n', '  \n'),
      'no-break spaces': (text) => text.replace(/^(#+) /gm, '$1\u00a0'),
      'colour codes': (text) => text.replace(/^(?:- \[P|COMPLETE|STOP).*/gm, '\u001b[1m$&\u001b[0m'),
      'stars for bullets': (text) => text.replace(/^( *)- /gm, '$1* '),
      'deeper headings': (text) => text.replace(/^#/gm, '##'),
      'headings in capitals': (text) => text.replace(/^#.*/gm, (heading) => heading.toUpperCase()),
    }),
  )('%s', async (_, save) => {
    const world = folder();
    for (const [name, dir] of LABELLED) {
      world.write(filesOf(dir, name, save));
      await expectLabels(world.path(name), dir);
    }
  });
});

test('a list past the limit is unread', () => {
  const list = Array.from({ length: 5000 }, (_, at) => `- Row ${at} is wrong.`).join('\n');
  expect(readReview(`## Findings\n${list}`, 'review.md').unread).toBe('It lists more than 100 findings.');
});

test.each([
  'a',
  ' x',
  '1',
  '. ',
  ': ',
  'no ',
  'I cannot ',
  'AC-1 ',
  '无',
  'x\n',
  '\n\nx y z',
  '\n## Findings\n',
  '\n### x\n',
  '\nMainline Gaps: x\n',
])('a long run of %j is read to its end', (unit) => {
  const text = `## Mainline Gaps\n\nIt fails. ${unit.repeat(100_000 / unit.length)}\n\nSTOP`;
  expect(readReview(text, 'review.md').verdict).toBe('stop');
});

test.each(['a', 'I ', ' ', 'needs ', 'F-1 ', 'cannot ', '无法', '"', '. ', '-', 'amend'])(
  'a long run of %j is no admission',
  (unit) => {
    const text = unit.repeat(500_000 / unit.length);
    expect([admissionsIn(text), restartLocusIn(text, [])]).toEqual([[], null]);
  },
);
