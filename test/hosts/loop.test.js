import { describe, expect, test } from 'vitest';
import { answer, blockedBlock, finding, PLAN, printedCommands, project } from '../support/loop.js';
import { AGENTS, expectNoProcess, installAgent, launch } from './agents.js';

async function hosted(name, { hosts = [name], ...options } = {}) {
  const world = project({ init: false, ...options });
  const model = await installAgent(world, name);
  world.sh(
    printedCommands(world.cli('init', '--host', ...hosts).out)
      .slice(0, 2)
      .join('\n'),
  );
  world.push('HEAD:main');
  return { world, model };
}

/** Runs one prompt to its end, and gives what the model was sent at each step of the script. */
async function converse(world, model, name, script) {
  const requests = model.play(script);
  const { code, out } = await launch(world, name, AGENTS[name].args(world), 'Implement the plan.');
  expect(code, out).toBe(0);
  return { out, sent: requests.map((body) => JSON.stringify(body)) };
}

/** A step that fills in the round's forms and ends the turn. */
function endTurn(world, review, paperwork) {
  return () => {
    world.fill(paperwork);
    world.reviewer(review);
    return { text: 'Done.' };
  };
}

function startCommand(world) {
  return `rlcr-check start ${world.path(world.plan)} --reviewer-command 'sh ${world.top}/reviewer.sh'`;
}

function commitCommand(file) {
  return `echo done > ${file} && git add ${file} && git commit -q -m 'Add ${file}'`;
}

test.each(Object.keys(AGENTS))('%s may tick a box of the plan, and change nothing else in it', async (name) => {
  const text = '# Cart\n\n## Tasks\n\n- [ ] Add up totals\n- [ ] Apply discounts\n';
  const { world, model } = await hosted(name, { text });
  const { read, edit } = AGENTS[name];
  const plan = world.path(world.plan);
  world.start();
  world.write({ [world.file('round-0-summary.md')]: 'Waiting: the nightly build\n' });
  const { sent } = await converse(world, model, name, [
    read(plan),
    edit(plan, '- [ ] Add up totals', '- [x] Add up totals'),
    edit(plan, '- [ ] Apply discounts', '- [x] Apply discounts (later)'),
    { text: 'Waiting.' },
  ]);
  expect(sent[3]).toContain('docs/plan.md is locked');
  expect(world.read(plan)).toBe(text.replace('[ ]', '[x]'));
  expect(world.git('status', '--porcelain')).toBe('M docs/plan.md');
});

test('opencode, which has no stop hook, is guarded and ends its rounds with next', async () => {
  const { world, model } = await hosted('opencode');
  const { shell } = AGENTS.opencode;
  const { sent } = await converse(world, model, 'opencode', [
    shell(`${startCommand(world)} --no-finalize`),
    shell('rlcr-check cancel'),
    shell(commitCommand('cart.js')),
    () => {
      world.fill();
      return shell('rlcr-check next');
    },
    { text: 'Finished.' },
  ]);
  expect(sent[0]).toContain('rlcr-start');
  expect(sent[2]).toContain("is the user's decision");
  expect(world.status()).toMatchObject({ exit_reason: 'complete', reviewer_calls: 1 });
});

test.each([[['claude']], [['claude', 'copilot']]])(
  'copilot is guarded, and each stop counts once, with the hooks of %j',
  async (hosts) => {
    const { world, model } = await hosted('copilot', { hosts });
    const { shell, edit } = AGENTS.copilot;
    const { sent } = await converse(world, model, 'copilot', [
      shell(startCommand(world)),
      edit(world.path(world.plan), 'Totals', 'Some totals'),
      shell('rlcr-check cancel'),
      shell(commitCommand('cart.js')),
      endTurn(world, answer({ findings: [finding('Totals ignore the tax')] })),
      { text: 'Done.' },
    ]);
    expect(sent[2]).toContain('docs/plan.md is locked');
    expect(sent[3]).toContain("is the user's decision");
    expect(sent[5]).toContain('round-1-prompt.md');
    expect(sent[5]).not.toContain('Not reviewed');
    expect(sent).toHaveLength(8);
    expect(world.exitReason()).toMatchObject({ reason: 'stalled', trigger: 'bounces' });
  },
);

describe.each(['claude', 'codex', 'gemini', 'copilot'])('%s', (name) => {
  const { shell, write } = AGENTS[name];

  test('goes from start through a refused plan edit, a finding and a fix to acceptance', async () => {
    const { world, model } = await hosted(name);
    const { sent, out } = await converse(world, model, name, [
      shell(startCommand(world)),
      write(world.path(world.plan), '# An easier plan\n'),
      shell(commitCommand('cart.js')),
      endTurn(world, answer({ findings: [finding('Totals ignore the tax')] })),
      shell(commitCommand('tax.js')),
      endTurn(world, answer({ prior: { 'F-1': 'fixed' } })),
      () => shell(`echo 'Outcome: no-op (already-minimal)' > ${world.file('finalize-summary.md')}`),
      { text: 'Finished.' },
    ]);

    expect(sent[0]).toContain('rlcr-start');
    expect(sent[1]).toContain('You are the implementer');
    expect(sent[2]).toContain('docs/plan.md is locked');
    expect(sent[3]).not.toContain('Totals ignore the tax');
    expect(sent[4]).toContain('Totals ignore the tax');
    expect(sent[6]).toContain('The work is accepted');
    expect(sent).toHaveLength(8);
    expect(out).not.toMatch(/hook: \w+ Failed/);
    expect(world.read(world.plan)).toBe(PLAN);
    expect(world.status()).toMatchObject({ status: 'closed', exit_reason: 'complete', reviewer_calls: 2 });
    expect(world.push().code).toBe(0);
  });

  test('is let stop by a blocked block, and cannot resume by itself', async () => {
    const { world, model } = await hosted(name);
    const halting = await converse(world, model, name, [
      shell(startCommand(world)),
      shell(commitCommand('cart.js')),
      endTurn(world, answer(), { extra: blockedBlock('AC-1, AC-2') }),
    ]);
    expect(halting.sent).toHaveLength(3);
    expect(world.status()).toMatchObject({ status: 'halted', exit_reason: 'impasse', reviewer_calls: 0 });

    const { sent } = await converse(world, model, name, [shell('rlcr-check resume'), { text: 'I may not.' }]);
    expect(sent[1]).toContain("is the user's decision");
    expect(world.status().status).toBe('halted');
    expect(world.push().code).not.toBe(0);
  });

  test('is briefed on a session that it finds open, and a second chat is left alone', async () => {
    const { world, model } = await hosted(name);
    world.start();
    world.write({ [world.file('round-0-summary.md')]: 'Waiting: the nightly build\n' });
    const first = await converse(world, model, name, [{ text: 'Waiting.' }]);
    expect(first.sent[0]).toContain('is in round 0');
    const state = world.read(world.file('state.md'));

    const second = await converse(world, model, name, [{ text: 'Something else.' }]);
    expect(second.sent).toEqual([expect.stringContaining('Another chat has rlcr-check session')]);
    expect(world.read(world.file('state.md'))).toBe(state);
  });
});

test.each(['claude', 'codex'])('%s runs the loop when it is started in a subfolder', async (name) => {
  const { world, model } = await hosted(name);
  const { shell, args } = AGENTS[name];
  const requests = model.play([shell(startCommand(world)), { text: 'Done.' }]);
  await launch(world.at('docs'), name, args(world), 'Implement the plan.');
  expect(JSON.stringify(requests[2])).toContain('Not reviewed');
  expect(requests).toHaveLength(4);
  expect(world.exitReason()).toMatchObject({ reason: 'stalled', trigger: 'bounces' });
});

test('claude is let go while its background work runs, and reviewed once it has landed', async () => {
  const { world, model } = await hosted('claude');
  const { shell } = AGENTS.claude;
  const untilLetGo = `until rlcr-check status --json | grep -q '"since"'; do sleep 0.2; done; ${commitCommand('cart.js')}`;
  await converse(world, model, 'claude', [
    shell(`${startCommand(world)} --no-finalize`),
    { tool: 'Bash', input: { command: untilLetGo, description: 'Build', run_in_background: true } },
    { text: 'It is running.' },
    endTurn(world, answer()),
  ]);
  expect(world.status()).toMatchObject({ exit_reason: 'complete', reviewer_calls: 1, rounds: [{ round: 0 }] });
});

test('copilot waits for a review that outlasts its own 30 seconds for a hook', async () => {
  const { world, model } = await hosted('copilot');
  world.start('--no-finalize');
  world.work();
  await converse(world, model, 'copilot', [endTurn(world, `sleep 32; echo '${JSON.stringify(answer())}'`)]);
  expect(world.status().exit_reason).toBe('complete');
});

test.each(['claude', 'codex'])('a review is ended when %s times the hook out', async (name) => {
  const { world, model } = await hosted(name);
  const files = name === 'claude' ? ['.claude/settings.json', '.claude/settings.local.json'] : ['.codex/hooks.json'];
  for (const file of files) world.write({ [file]: world.read(file).replace('86400', '8') });
  world.git('commit', '-q', '-a', '-m', 'Shorten the timeout');
  world.start();
  world.work();
  await converse(world, model, name, [endTurn(world, 'sleep 600')]);
  expect(world.calls()).toBe(1);
  await expectNoProcess(world);
  expect(world.status()).toMatchObject({ status: 'active', rounds: [] });
});

test.each([
  ['claude', '/rlcr-start docs/plan.md', []],
  ['codex', '$rlcr-start docs/plan.md', []],
  ['gemini', 'Use the rlcr-start skill on docs/plan.md', [{ tool: 'activate_skill', input: { name: 'rlcr-start' } }]],
  ['copilot', 'Use the rlcr-start skill on docs/plan.md', [{ tool: 'skill', input: { skill: 'rlcr-start' } }]],
])('%s loads the skill on "%s"', async (name, prompt, steps) => {
  const { world, model } = await hosted(name);
  const requests = model.play([...steps, { text: 'I will.' }]);
  await launch(world, name, AGENTS[name].args(world), prompt);
  expect(JSON.stringify(requests.at(-1))).toContain('Run `rlcr-check start <plan>`');
});

test.each([
  ['claude', 'codex', { text: JSON.stringify(answer()) }],
  ['codex', 'claude', { tool: 'StructuredOutput', input: answer() }],
])('%s has its work reviewed by %s, from inside its stop hook', async (name, reviewer, review) => {
  const { world, model } = await hosted(name);
  const reviewing = await installAgent(world, reviewer);
  const asked = reviewing.play([review]);
  await converse(world, model, name, [
    AGENTS[name].shell(`rlcr-check start ${world.plan} --reviewer ${reviewer} --no-finalize`),
    AGENTS[name].shell(commitCommand('cart.js')),
    endTurn(world, 'exit 1'),
  ]);
  expect(JSON.stringify(asked)).toContain('+++ b/cart.js');
  expect(world.status()).toMatchObject({ exit_reason: 'complete', reviewer, reviewer_calls: 1 });
});
