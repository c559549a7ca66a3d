import { expect, test } from 'vitest';
import { callingChat } from '../../lib/hosts/chat.ts';
import { parsePayload } from '../../lib/hosts/payload.ts';
import { capped } from '../../lib/hosts/replies.ts';

test.each([
  ['Claude', { CLAUDE_CODE_SESSION_ID: 'chat-1' }, 'chat-1'],
  ['a terminal', {}, null],
  ['an id of "null"', { CLAUDE_CODE_SESSION_ID: 'null' }, null],
  ['Gemini inside Claude', { GEMINI_CLI: '1', CLAUDE_CODE_SESSION_ID: 'outer' }, null],
  ['Claude inside Codex', { CODEX_SESSION_ID: 'outer', CLAUDE_CODE_SESSION_ID: 'chat-1' }, null],
])('whose shell it is, with %s', (_, env, chat) => expect(callingChat(env)).toBe(chat));

test.each(['', '{"session_id":', 'null', '[1]', '{"cwd":7,"background_tasks":{},"tool_input":7}'])(
  'the payload %j is from nobody, and asks for nothing',
  (input) =>
    expect(parsePayload(input)).toMatchObject({
      chat: null,
      cwd: null,
      background: null,
      tool: { file: null, command: null },
    }),
);

test.each(['x', '漢', '<'])("a long text of %s is cut under every host's cap", (letter) => {
  const text = capped(letter.repeat(20_000), 'See the file.');
  expect(Buffer.byteLength(text.replaceAll('<', '&lt;'))).toBeLessThan(10_000);
  expect(text).toMatch(/^.{1000,}\n\n\[Cut short\. See the file\.\]$/);
});
