import { describe, expect, test } from 'vitest';
import { applyEdit } from '../../lib/hosts/edits.ts';
import { effectsOf } from '../../lib/hosts/effects.ts';
import { parsePayload } from '../../lib/hosts/payload.ts';

const PLAN = '# Cart\n\n## Totals\n\n- [ ] Test it\n\n## Discounts\n\n- [ ] Test it\n- [ ] Ship it\n';
const SHIPPED = PLAN.replace('[ ] Ship', '[x] Ship');
const patch = (...lines) => ['*** Begin Patch', '*** Update File: plan.md', ...lines, '*** End Patch', ''].join('\n');
const SHIP_PATCH = patch('@@', ' - [ ] Test it', '-- [ ] Ship it', '+- [x] Ship it');

function effects(tool_input) {
  return effectsOf(parsePayload(JSON.stringify({ tool_input })).tool, '/repo');
}

function planAfter(toolInput, before = PLAN) {
  const [{ path, edit }] = effects(toolInput);
  expect(path).toBe('/repo/plan.md');
  return applyEdit(before, edit);
}

describe.each([
  ['LF', PLAN],
  ['CRLF', PLAN.replaceAll('\n', '\r\n')],
])('what a tool makes of a plan with %s', (_, before) => {
  const pair = { old_string: '[ ] Ship', new_string: '[x] Ship' };
  test.each([
    ["Claude's Edit, Gemini's replace", { file_path: 'plan.md', ...pair }],
    ["Claude's Write, Gemini's write_file", { file_path: 'plan.md', content: SHIPPED }],
    [
      "Claude's MultiEdit",
      {
        file_path: 'plan.md',
        edits: [
          { old_string: '[ ] Ship', new_string: 'x!' },
          { ...pair, old_string: 'x!' },
        ],
      },
    ],
    ["Copilot's edit", { path: 'plan.md', old_str: '[ ] Ship', new_str: '[x] Ship' }],
    ["Copilot's create", { path: 'plan.md', file_text: SHIPPED }],
    ["Copilot's apply_patch", SHIP_PATCH],
    ["OpenCode's edit", { filePath: 'plan.md', oldString: '[ ] Ship', newString: '[x] Ship' }],
    ["OpenCode's write", { filePath: 'plan.md', content: SHIPPED }],
    ["OpenCode's apply_patch", { patchText: SHIP_PATCH }],
    ["Codex's apply_patch", { command: SHIP_PATCH }],
    ['a patch in a here-document', { command: `apply_patch <<'EOF'\n${SHIP_PATCH}EOF` }],
    ['a patch with CRLF', { command: SHIP_PATCH.replaceAll('\n', '\r\n') }],
    ['a patch with no @@', { command: patch('-- [ ] Ship it', '+- [x] Ship it', '*** End of File') }],
    ['a patch that adds the file', { command: patch(SHIPPED.trimEnd().replace(/^/gm, '+')).replace('Update', 'Add') }],
  ])('%s', (_, toolInput) => expect(planAfter(toolInput, before)).toBe(SHIPPED));
});

test.each(['replace_all', 'replaceAll', 'allow_multiple'])('%s replaces every match', (key) => {
  const input = { file_path: 'plan.md', old_string: '[ ]', new_string: '[x]', [key]: true };
  expect(planAfter(input)).toBe(PLAN.replaceAll('[ ]', '[x]'));
});

test('each hunk of a patch is found after its heading, and after the hunk before it', () => {
  const tick = ['-- [ ] Test it', '+- [x] Test it'];
  expect(planAfter(patch('@@ ## Discounts', ...tick))).toBe(PLAN.replace('[ ] Test it\n-', '[x] Test it\n-'));
  expect(planAfter(patch('@@', ...tick, '', ' ## Discounts', '@@', ...tick))).toBe(PLAN.replaceAll('[ ] T', '[x] T'));
});

test.each([
  ['text that the file lacks', { file_path: 'plan.md', old_string: '[ ]  Ship', new_string: '[x] Ship' }],
  ['a tool that names no text', { notebook_path: 'plan.md', new_source: 'x' }],
  ['a hunk that only adds', patch('@@', '+- [x] Nothing')],
])('the result of %s is unknown', (_, toolInput) => expect(planAfter(toolInput)).toBeNull());

test('a patch that moves a file removes it, whatever its hunks do', () => {
  expect(effects(patch('*** Move to: old.md', '@@', '-- [ ] Ship it', '+- [x] Ship it'))).toEqual([
    { kind: 'remove', path: '/repo/plan.md' },
    { kind: 'write', path: '/repo/old.md' },
  ]);
});
