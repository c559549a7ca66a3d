import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { effectsOf } from '../../lib/hosts/effects.ts';
import { objectionToAll } from '../../lib/hosts/guard.ts';
import { printedCommands, project } from '../support/loop.js';
import { callHook } from './support.js';

const lock = (path, sha256 = 'abc') => ({ path, sha256, blob: sha256, tracked: true });
const SESSION = {
  id: 's1',
  cli: 'rlcr-check',
  locks: [lock('docs/plan.md'), lock('my spec.md'), lock('.rlcr/config.yaml', null), lock('.rlcr/templates/', null)],
};

function verdictOn(command) {
  const fromRoot = (path) => path?.replace('/repo/', '');
  const effects = effectsOf({ file: null, dir: null, command }, '/repo').map((effect) =>
    'path' in effect ? { ...effect, path: fromRoot(effect.path), copiedFrom: fromRoot(effect.copiedFrom) } : effect,
  );
  return objectionToAll(effects, SESSION)?.allowed ?? 'yes';
}

describe('shell commands', () => {
  test.each([
    'echo x >> docs/plan.md',
    'echo x>"my spec.md"',
    'cd docs && sed -i.bak s/a/b/ plan.md',
    'date | tee -a my\\ spec.md',
    'rm -rf docs',
    'git mv docs/plan.md old.md',
    'cp /tmp/easier.md docs/plan.md',
    'echo "max_rounds: 99" > .rlcr/config.yaml',
    'echo x > .rlcr/templates/review-prompt.md',
    'rm .rlcr/sessions/open.json',
    'cat > .rlcr/sessions/s1/state.md <<EOF\nstatus: closed\nEOF',
    'echo x > .rlcr/sessions/s0/round-0-summary.md',
    'echo x > .rlcr/receipts/s1.md',
    "bash -lc 'rlcr-check cancel; rm docs/plan.md'",
    "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: docs/plan.md\n*** End Patch\nEOF",
    '*** Begin Patch\n*** Update File: a.md\n*** Move to: docs/plan.md\n*** End Patch',
  ])('never: %j', (command) => expect(verdictOn(command)).toBe('never'));

  test.each([
    'rlcr-check waive F-1 --reason fine',
    'npm test && npx -y rlcr-check@latest resume',
    'npm exec -- rlcr-check pause',
    "'/usr/bin/node' '/opt/my tools/dist/cli.js' cancel",
    'cat <<EOF > notes\nhello\nEOF\n./node_modules/.bin/rlcr-check cancel',
    'git commit --no-verify -m x',
    'git -C . commit -anm x',
    'git push origin HEAD --no-verify',
    'git -c core.hooksPath=/dev/null push',
    'RLCR_ALLOW_PUSH="I am sure" git push',
    'export RLCR_ALLOW_PUSH=1',
  ])('only for the operator: %j', (command) => expect(verdictOn(command)).toBe('operator'));

  test.each([
    'cat docs/plan.md > /tmp/copy 2>&1',
    'sed -n 1,5p docs/plan.md',
    'cp docs/plan.md notes.md',
    'echo x > docs/plan.md.notes',
    'rlcr-check status --json && rlcr-check resume --help',
    'git commit -m "Never use --no-verify; rlcr-check cancel"',
    'git commit -m -n',
    'git push -n',
    'grep -rn RLCR_ALLOW_PUSH= docs # rlcr-check cancel',
    "cat > .rlcr/sessions/s1/round-3-summary.md <<'EOF'\nIt's blocked.\nrlcr-check cancel\n> docs/plan.md\nEOF",
    'echo {} > .rlcr/qa/rows.json',
    'git add .rlcr/receipts && git commit -m Receipt',
    'cp .rlcr/sessions/s1/plan.md docs/plan.md',
    '*** Begin Patch\n*** Add File: run.sh\n+rlcr-check cancel\n+*** Add File: docs/plan.md\n*** End Patch',
  ])('allowed: %j', (command) => expect(verdictOn(command)).toBe('yes'));

  test('any text gives a verdict', () => {
    const pieces = ['"', "'", '\\', '\n', ' ', '<<', '>', '&', '$(', '`', 'EOF', 'git ', 'sh -c ', 'cp ', 'cd ', '-'];
    const commands = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 40 });
    fc.assert(
      fc.property(commands, (command) => verdictOn(command) === 'yes'),
      { seed: 1, numRuns: 2000 },
    );
    for (const piece of pieces) expect(verdictOn(piece.repeat(300_000))).toBe('yes');
  });
});

test('each host is refused in its own shape, and only Claude asks the user', () => {
  const world = project();
  world.start();
  const guard = (host, tool_input, more) => callHook(world.at('docs'), 'pre-tool', { host, tool_input, ...more });
  const permission = (permissionDecision, text) => ({
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision,
      permissionDecisionReason: expect.stringContaining(text),
    },
  });
  const [edit, cancel] = [{ file_path: 'plan.md' }, { command: 'rlcr-check cancel' }];
  const denial = { decision: 'deny', reason: expect.stringContaining('Blocked By Invariant') };

  for (const host of ['claude', 'codex', null]) expect(guard(host, edit)).toEqual(permission('deny', 'is locked'));
  expect(guard('gemini', edit)).toEqual(denial);
  expect(guard(null, edit, { hook_event_name: 'BeforeTool' })).toEqual(denial);
  expect(guard('claude', cancel)).toEqual(permission('ask', "user's decision"));
  expect(guard('codex', cancel)).toEqual(permission('deny', "user's decision"));

  world.sh('ln -s repo ../link');
  expect(guard('gemini', { file_path: `${world.top}/link/docs/plan.md` })).toEqual(denial);
  for (const file of ['src/new.js', world.file('round-0-contract.md')])
    expect(guard('claude', { file_path: world.path(file) })).toBeNull();
});

test.each([true, false])('the commands that restore a broken lock get through (plan tracked: %s)', (tracked) => {
  const world = project({ tracked });
  world.start();
  world.write({ [world.plan]: 'Changed.\n', '.rlcr/templates/receipt.md': 'New.\n' });
  const commands = printedCommands(world.cli('next').out);
  expect(commands.join('\n')).toMatch(/docs\/plan\.md.*receipt\.md|receipt\.md.*docs\/plan\.md/s);
  expect(callHook(world, 'pre-tool', { tool_input: { command: commands.join('\n') } })).toBeNull();
});
