import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseMarkdown } from '../../lib/markdown/parse.ts';
import { inert } from '../../lib/report/markdown/render.ts';
import { answer, project } from '../support/loop.js';
import { grown, HOSTILE, hostile, impasse, withScenarios } from './sessions.js';

const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];
const parsed = (markdown) => nodesOf(parseMarkdown(markdown, 'report.md'));
const ofType = (nodes, ...types) => nodes.filter(({ type }) => types.includes(type));
const valuesOf = (nodes) => nodes.map(({ value }) => value);
/** What a forge links or notifies on when it finds it in plain text. */
const LIVE = /@|:\/\/|www\.|#\d|:\w+:/;

test('the report follows each finding and criterion across the rounds', () => {
  const repo = withScenarios(impasse());
  const { stdout, code } = repo.cli('report');
  expect(code).toBe(0);
  expect(stdout).toMatch(/^## Cart: impasse\n\nAll that is left \(F-3\)/);
  expect(stdout).toContain('| raised in round 0, partly fixed in 1, fixed in 2 |');
  expect(stdout).toContain('| 0 | incremental | raised F-1, F-2 | 1 |');
  expect(stdout).toContain('| 2 | impasse | met AC-1; fixed F-1; raised and parked F-3; charged to discovery | 1 |');
  expect(stdout).toContain('| AC-2 | × unmet | Discounts apply. |');
  expect(stdout).toContain(`| by-hand | AC-1 | missing | none |
| totals | AC-1 | pass | live at aaaaaaaa |
| tax | AC-1 | pass | carried from bbbbbbbb |`);
  expect(repo.json('report').findings[0].life).toEqual([
    { round: 0, state: 'open' },
    { round: 1, state: 'partly-fixed' },
    { round: 2, state: 'fixed' },
  ]);
});

test("its commands restart the work, and each session's report then names the other", () => {
  const repo = impasse();
  const first = repo.status();
  const [commands] = ofType(parsed(repo.cli('report').stdout), 'code');
  expect(repo.paste([commands.value]).code).toBe(0);
  repo.round(answer({ prior: { 'F-3': 'fixed' } }));
  repo.finalize();

  const latest = repo.cli('report').stdout;
  expect(latest).toContain('## Cart: complete');
  expect(latest).toContain(`- Prior session: ${first.id}, which ended as impasse`);
  expect(latest).toContain('- Commits: 3 inherited, 1 off-loop');
  expect(latest).toContain('| inherited, fixed in round 0 |');
  const earlier = repo.cli('report', first.id).stdout;
  expect(earlier).toContain(`Session ${repo.status().id} went on from this one.`);
  expect(earlier).not.toContain('```sh');
  expect(repo.cli('report', `${first.dir}/`).stdout).toBe(earlier);
});

test('a waived blocker counts for each round that ended before its waiver', () => {
  const repo = hostile();
  repo.cli('waive', 'F-2', '--reason', 'After the halt');
  const { rounds, findings } = repo.json('report');
  expect(rounds.map(({ blockers }) => blockers)).toEqual([2, 1]);
  expect(findings.map(({ life }) => life.at(-1))).toEqual(Array(2).fill({ round: 1, state: 'waived' }));
});

test('with no such session it says what to do instead', () => {
  const repo = project();
  expect(repo.cli('report')).toMatchObject({ code: 2, stderr: expect.stringContaining('rlcr-check start <plan>') });
  repo.start();
  expect(repo.cli('report').stdout).toContain('Round 0 is under way.');
  expect(repo.cli('report', 'nope')).toMatchObject({ code: 2, stderr: expect.stringContaining(repo.status().id) });
});

test('hostile text makes no HTML, link, image, heading, mention or table break', () => {
  const { stdout } = hostile().cli('report');
  const nodes = parsed(stdout);
  expect(ofType(nodes, 'html', 'link', 'image', 'linkReference', 'imageReference', 'definition')).toEqual([]);
  expect(ofType(nodes, 'heading').filter(({ depth }) => depth === 1)).toEqual([]);
  expect(valuesOf(ofType(nodes, 'text')).filter((text) => LIVE.test(text))).toEqual([]);
  for (const { children: rows } of ofType(nodes, 'table'))
    expect(new Set(rows.map(({ children }) => children.length)).size).toBe(1);
  expect(valuesOf(ofType(nodes, 'text')).join('')).toContain('Waived <script>document.title="owned"</script>');
  expect(valuesOf(ofType(nodes, 'code'))).toContain(HOSTILE.replace(/[^\P{Cc}\n]|\u202e/gu, ''));
});

test('any text stays one cell of words and code spans', () => {
  const piece = fc.constantFrom(...'\\`*_~[]()<>|&$!#@:/. \na1', '``', 'www.', '://', '&#64;', 'me@x.io', '<b>', '](');
  const text = fc.array(piece, { maxLength: 25, size: 'max' }).map((pieces) => pieces.join(''));
  const bare = (words) => words.replace(/[`\s]/g, '');
  const staysText = fc.property(text, (said) => {
    const [, row] = ofType(parsed(`| a | b |\n|---|---|\n| ${inert(said)} | end |\n`), 'tableRow');
    expect(row.children).toHaveLength(2);
    const { children } = row.children[0];
    expect(ofType(children, 'text', 'inlineCode')).toEqual(children);
    expect(bare(valuesOf(children).join(''))).toBe(bare(said));
    expect(valuesOf(ofType(children, 'text')).filter((words) => LIVE.test(words))).toEqual([]);
  });
  fc.assert(staysText, { seed: 7, numRuns: 2000 });
});

test('200 rounds and 1,000 findings fit a pull request, and what is left out is counted', () => {
  const { stdout } = grown().cli('report');
  expect(stdout.length).toBeLessThan(65_536);
  expect(stdout).toContain('- And 470 more.');
  expect(stdout).toContain('| … | | 170 earlier | | |');
});

test('a project overrides the templates, and the text that they get is still safe', () => {
  const repo = hostile();
  repo.write({
    '.rlcr/templates/report.md': 'Ours: {{ page.title }}',
    '.rlcr/templates/report.css': 'body { color: teal }',
  });
  const below = repo.at('docs');
  expect(below.cli('report').stdout).toBe('Ours: \\<b\\>Cart\\</b\\> `@team`\n');
  expect(below.json('report', '--html', 'new/out.html')).toMatchObject({ html: 'new/out.html', verdict: 'impasse' });
  expect(repo.read('docs/new/out.html')).toContain('body { color: teal }');
});
