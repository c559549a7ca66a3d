import { once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { answer, finding, project } from '../support/loop.js';
import { editState, grown, hostile, impasse } from './sessions.js';

const ESCAPE = '\u001b';
const PATIENCE = { timeout: 120_000, interval: 100 };

const commandsIn = (screen) =>
  screen
    .split('\nNext: ')[1]
    .split('\nOr, ')[0]
    .match(/(?<=^ {2}).+/gm);
const cells = (line) => line.replace(/\p{Script=Han}/gu, '..').length;
const rowsAt80 = (screen) =>
  screen
    .trimEnd()
    .split('\n')
    .reduce((rows, line) => rows + (Math.ceil(cells(line) / 80) || 1), 0);

/** Runs the CLI with a stdout that says it is a terminal. */
function onTerminal(repo, env, size = 'columns: 80, rows: 24') {
  const preload = join(repo.top, 'terminal.cjs');
  repo.write({
    [preload]: `const { hasColors } = require('node:tty').WriteStream.prototype;
      Object.assign(process.stdout, { isTTY: true, hasColors, ${size} });`,
  });
  return repo.run('rlcr-check', ['status'], { env: { NODE_OPTIONS: `-r ${preload}`, TERM: 'xterm', ...env } }).stdout;
}

function watching(repo) {
  const { child, done } = repo.spawnCli(['status', '--watch']);
  onTestFinished(() => child.kill());
  let seen = '';
  child.stdout.on('data', (chunk) => (seen += chunk));
  return { child, done, shows: (text) => vi.waitFor(() => expect(seen).toContain(text), PATIENCE) };
}

test('a halted session is one screen that ends in commands that work', () => {
  const repo = impasse();
  const { id } = repo.status();
  const { stdout, code } = repo.cli('status');
  expect(code).toBe(0);
  expect(stdout.replace(/last stop .* ago/, 'last stop a while ago')).toBe(`${id}  Cart
IMPASSE  halted in round 2, last stop a while ago
All that is left (F-3) is out of the loop's reach.

Mode      implementation on feature
Locks     intact (spec): docs/plan.md, .rlcr/config.yaml
Budgets   progress 2/25, discovery 1/1
Cost      3 calls to the command reviewer
Rounds    0-2 ~ ~ !   ~ incremental (2)  ! impasse (1)
Criteria  1 of 2 met; unmet AC-2
Findings  1 parked, 1 open, 1 closed
  F-3  parked  major  new       The discount example contradicts itself
  F-2  open    minor  2 rounds  A typo

Next: Amend docs/plan.md and restart:
  rlcr-check cancel
  \${EDITOR:-vi} docs/plan.md
  git commit -m 'Amend the plan for F-3' -- docs/plan.md
  rlcr-check start docs/plan.md --mode re-acceptance --from ${id}
Or, to accept the work without it:
  rlcr-check waive F-3 AC-2 --reason 'Accepted by the operator as it stands'
  rlcr-check resume
`);
  expect(repo.paste(commandsIn(stdout)).code).toBe(0);
  const restarted = repo.cli('status').stdout;
  expect(restarted).toContain(`re-acceptance on feature, from ${id}`);
  expect(restarted).toMatch(/F-2 +open +minor +inherited/);
});

test.each([
  ['an amendment', { fix_paths: ['docs/plan.md'] }],
  ['a decision', { locus: 'requires-external-decision' }],
])('after cancel, a halt that needed %s still gives commands that work', (_, more) => {
  const repo = project();
  repo.start();
  repo.round(answer({ findings: [finding('Out of reach', more)] }));
  repo.cli('cancel');
  const { stdout } = repo.cli('status');
  expect(stdout).toContain('IMPASSE  closed in round 0');
  expect(stdout).not.toMatch(/rlcr-check (resume|waive|cancel)/);
  expect(repo.paste(commandsIn(stdout)).code).toBe(0);
  expect(repo.status().status).toBe('active');
});

test('200 rounds and 1,000 findings fit the screen, with the parked one first and the cost summed', () => {
  const repo = grown();
  const { stdout } = repo.cli('status');
  expect(rowsAt80(stdout)).toBe(23);
  expect(stdout).toMatch(/^Findings {2}1 parked, 499 open, 500 closed; room to show \d\n {2}F-3 +parked/m);
  expect(stdout).toMatch(/^Rounds {4}138-199 ~{61}!$/m);
  expect(stdout).toContain('Cost      $50.00, 3 calls to the command reviewer, 2.0M tokens in, 100k out');
  expect(commandsIn(stdout)).toEqual(repo.status().commands);
  expect(onTerminal(repo, { NO_COLOR: '1' }, 'columns: 120, rows: 50').trimEnd().split('\n')).toHaveLength(49);
});

test('colour comes only on a terminal, and the words are the same without it', () => {
  const repo = impasse();
  const ageless = (screen) => screen.replace(/last stop .* ago/, '');
  const piped = repo.run('rlcr-check', ['status'], { env: { TERM: 'xterm' } }).stdout;
  const coloured = onTerminal(repo);
  expect(piped).not.toContain(ESCAPE);
  expect(coloured).toContain(`${ESCAPE}[31mparked`);
  expect(ageless(coloured.replace(new RegExp(`${ESCAPE}\\[\\d+m`, 'g'), '').replace(/ +$/gm, ''))).toBe(ageless(piped));
  expect(ageless(onTerminal(repo, { NO_COLOR: '1' }))).toBe(ageless(piped));
});

test('hostile text stays on its own row, and sends the terminal nothing', () => {
  const { stdout } = hostile().cli('status');
  expect(stdout).toMatch(/^ {2}F-2 {2}parked {2}major {2}1 round {2}Parked <script>.*…$/m);
  expect(stdout).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  expect(rowsAt80(stdout)).toBeLessThan(24);
});

test('a wait shows its age, and says so once it is overdue', () => {
  const repo = project();
  repo.start();
  repo.write({ [repo.file('round-0-summary.md')]: 'Waiting: the nightly build\n' });
  repo.cli('next');
  const waitedFor = (minutes) => {
    const since = new Date(Date.now() - minutes * 60_000).toISOString();
    editState(repo, (state) => (state.header = state.header.replace(/since: .*/, `since: ${since}`)));
    return repo.cli('status').stdout;
  };
  expect(waitedFor(70)).toMatch(/^Waiting {3}for 1 h \d+ min \(limit 2 h\): the nightly build$/m);
  const overdue = waitedFor(190);
  expect(overdue).toMatch(/^Waiting {3}OVERDUE for 3 h \d+ min/m);
  expect(overdue).toContain('Next: Look in on the agent');
});

test('a broken lock is named, and is the next thing to mend', () => {
  const repo = project();
  repo.start();
  expect(repo.cli('status').stdout).toContain(repo.file('round-0-prompt.md'));
  repo.write({ [repo.plan]: '# Another plan\n' });
  const { stdout } = repo.cli('status');
  expect(stdout).toContain('Locks     BROKEN (spec): docs/plan.md changed');
  expect(repo.paste(commandsIn(stdout)).out).toContain('git checkout');
});

test('--watch follows a session from before its start, through a review, to its end', async () => {
  const repo = project();
  const watch = watching(repo);
  await watch.shows('No session has run here');
  repo.start('--no-finalize');
  await watch.shows('ACTIVE  round 0');
  repo.work();
  repo.fill();
  repo.reviewer(`until [ -e ${repo.top}/go ]; do sleep 0.1; done; echo '${JSON.stringify(answer())}'`);
  const next = repo.spawnCli(['next']);
  onTestFinished(() => next.child.kill());
  await watch.shows('review under way');
  repo.write({ [join(repo.top, 'go')]: '' });
  await next.done;
  await watch.shows('Next: Push the accepted work');
  watch.child.kill('SIGINT');
  const { code, out } = await watch.done;
  expect(code).toBe(0);
  expect(out).not.toContain(ESCAPE);
});

test('--watch outlives a damaged state file, and ends when its reader has gone', async () => {
  const repo = project();
  repo.start();
  const file = repo.file('state.md');
  const state = repo.read(file);
  repo.write({ [file]: state.slice(0, 200) });
  const watch = watching(repo);
  await watch.shows('state-corrupt');
  watch.child.stdout.destroy();
  repo.write({ [file]: state });
  expect(await once(watch.child, 'exit')).toEqual([0, null]);
});

test('--watch refuses --json, which is one document', () => {
  expect(project().json('status', '--watch').problems).toMatchObject([{ code: 'usage' }]);
});
