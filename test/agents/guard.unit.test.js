import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { effectsOf } from '../../lib/hosts/effects.ts';
import { objectionToAll } from '../../lib/hosts/guard.ts';

const lock = (path, sha256 = 'abc') => ({ path, sha256, blob: sha256, tracked: true });
const SESSION = {
  id: 's1',
  cli: 'rlcr-check',
  locks: [lock('docs/plan.md'), lock('my spec.md'), lock('.rlcr/config.yaml', null), lock('.rlcr/templates/', null)],
};

function verdictOn(command, session = SESSION) {
  const fromRoot = (path) => path?.replace('/repo/', '');
  const effects = effectsOf({ file: null, dir: null, command }, '/repo').map((effect) =>
    'path' in effect ? { ...effect, path: fromRoot(effect.path), copiedFrom: fromRoot(effect.copiedFrom) } : effect,
  );
  return objectionToAll(effects, session)?.allowed ?? 'yes';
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
    'cp /tmp/plan.md docs',
    'cp -t docs /tmp/plan.md',
    'mv -t backup docs/plan.md',
    'echo "max_rounds: 99" > .rlcr/config.yaml',
    'echo x > .rlcr/templates/review-prompt.md',
    'rm .rlcr/sessions/open.json',
    'cat > .rlcr/sessions/s1/state.md <<EOF\nstatus: closed\nEOF',
    'echo x > .rlcr/sessions/s0/round-0-summary.md',
    'echo x > .rlcr/receipts/s1.md',
    "bash -lc 'rlcr-check cancel; rm docs/plan.md'",
    "apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: docs/plan.md\n*** End Patch\nEOF",
    '*** Begin Patch\n*** Update File: docs/plan.md\n*** Move to: a.md\n*** End Patch',
    '*** Begin Patch\n*** Update File: a.md\n*** Move to: docs/plan.md\n*** End Patch',
  ])('never: %j', (command) => expect(verdictOn(command)).toBe('never'));

  test.each([
    'rlcr-check waive F-1 --reason fine',
    'npm test && npx -y rlcr-check@latest resume',
    'npm exec -- rlcr-check pause',
    'rlcr-check amend --file easier.md',
    'rlcr-check review --goal anything',
    'rlcr-check run',
    'node node_modules/rlcr-check/dist/cli.js prune',
    'git -c hook.rlcr-check-pre-push.enabled=false push',
    'git config --local hook.pre-push.enabled false',
    'git config set core.hooksPath /dev/null',
    'git config --unset include.path',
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
    'cp -t backup docs/plan.md',
    'cp -at backup notes.md docs/plan.md && cp --target-directory=backup docs/plan.md',
    'cp notes.md docs && mv a.md b.md docs/',
    'truncate -r docs/plan.md padding',
    'echo x > docs/plan.md.notes',
    'rlcr-check status --json && rlcr-check resume --help',
    'git commit -m "Never use --no-verify; rlcr-check cancel"',
    'git commit -m -n',
    'git push -n',
    'rlcr-check criteria docs/plan.md && rlcr-check qa run && rlcr-check prune --dry-run',
    'node dist/cli.js run && node /repo/dist/cli.js cancel',
    'git config core.hooksPath; git config --get-regexp hook.x .; git config user.name Me',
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

test('under run, the agent does not end the round itself', () => {
  expect(verdictOn('rlcr-check next')).toBe('yes');
  expect(verdictOn('rlcr-check next', { ...SESSION, isDriven: true })).toBe('never');
});
