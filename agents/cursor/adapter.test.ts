/** These payloads follow Cursor's documentation. None was captured. */
import { expect, test } from 'vitest';
import { readHook } from '../adapters.js';

const common = { conversation_id: 'c1', workspace_roots: ['/repo'], cursor_version: '3.20.17' };
const write = { tool_name: 'Write', tool_input: { file_path: 'a.ts' } };
const shell = { tool_name: 'Shell', tool_use_id: 't1' };

function read(hook_event_name, fields = {}, registeredAs = 'cursor') {
  return readHook(registeredAs, undefined, { ...common, hook_event_name, ...fields });
}

test.each([
  ['sessionStart', {}, { type: 'start', hears: true }],
  ['beforeSubmitPrompt', { prompt: 'go' }, { type: 'prompt', opening: 'go', hears: true }],
  ['preToolUse', write, { type: 'edit-start', paths: ['/repo/a.ts'], hears: false }],
  ['postToolUse', write, { type: 'edit-end', paths: ['/repo/a.ts'], hears: true }],
  ['afterFileEdit', { file_path: '/repo/b.ts' }, { type: 'edit-end', paths: ['/repo/b.ts'] }],
  ['preToolUse', shell, { type: 'shell-start', call: 't1' }],
  ['postToolUseFailure', shell, { type: 'shell-end', call: 't1' }],
  ['preToolUse', { tool_name: 'MCP:runi_claim' }, { type: 'activity' }],
  ['preCompact', {}, { type: 'compact' }],
  ['stop', { status: 'completed', loop_count: 0 }, { type: 'stop', canGoOn: true }],
  ['stop', { status: 'completed', loop_count: 1 }, { type: 'stop', canGoOn: false }],
  ['stop', { status: 'aborted', loop_count: 0 }, { type: 'stop', canGoOn: false }],
  ['sessionEnd', {}, { type: 'end' }],
])("%s %j reads the same through Claude Code's hooks", (name, fields, happening) => {
  const expected = { ...happening, agent: 'cursor', session: 'c1', cwd: '/repo' };
  expect(read(name, fields).event).toMatchObject(expected);
  expect(read(name, fields, 'claude').event).toMatchObject(expected);
});

test('a failed edit and a window with no folder are ignored', () => {
  expect(read('postToolUseFailure', write)).toBeUndefined();
  expect(read('stop', { workspace_roots: [] })).toBeUndefined();
});

test('answers', () => {
  expect(read('stop').reply({ goOn: 'g' })).toEqual({ followup_message: 'g' });
  expect(read('beforeSubmitPrompt').reply({ context: 'c' })).toEqual({ additional_context: 'c' });
  expect(read('preToolUse', write).reply({ deny: 'no', line: 'l' })).toEqual({
    permission: 'deny',
    user_message: 'l',
    agent_message: 'no',
  });
});
