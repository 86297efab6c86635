/** These payloads follow VS Code's documentation. None was captured. */
import { expect, test } from 'vitest';
import { readHook } from '../adapters.js';

function read(registeredAs, hookEventName, fields) {
  return readHook(registeredAs, undefined, {
    sessionId: 's',
    cwd: '/repo',
    hookEventName,
    ...fields,
  });
}

test.each(['claude', 'copilot'])('an edit through the hooks of %s', (registeredAs) => {
  const hook = read(registeredAs, 'PostToolUse', {
    tool_name: 'multi_replace_string_in_file',
    tool_input: { replacements: [{ filePath: '/repo/a' }, { filePath: '/repo/b' }] },
  });
  const paths = ['/repo/a', '/repo/b'];
  expect(hook.event).toMatchObject({ type: 'edit-end', agent: 'copilot', session: 's', paths });
  expect(hook.reply({ context: 'c' })).toEqual({
    hookSpecificOutput: { hookEventName: 'PostToolUse', additionalContext: 'c' },
  });
});

test('a tool that only reads is no edit, though no matcher holds it back', () => {
  const call = { tool_name: 'read_file', tool_input: { filePath: '/repo/a' } };
  expect(read('claude', 'PostToolUse', call).event).toMatchObject({ type: 'read' });
});

test('a prompt takes no context', () => {
  expect(read('claude', 'UserPromptSubmit', { prompt: 'go' }).event.hears).toBe(false);
});
