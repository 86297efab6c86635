import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readHook } from '../adapters.js';
import { pluginSource } from './plugin.js';

/** The plugin as OpenCode loads it, over a launcher that is this shell script, or missing. */
async function load(script, showToast = () => Promise.reject(new Error('no terminal'))) {
  const directory = mkdtempSync(join(tmpdir(), 'runi-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const launcher = join(directory, 'runi');
  if (script) writeFileSync(launcher, `#!/bin/sh\n${script}`, { mode: 0o755 });
  writeFileSync(`${launcher}.mjs`, pluginSource(launcher, 'prompt'));
  const { RuniPlugin } = await import(`${launcher}.mjs`);
  return { launcher, handlers: await RuniPlugin({ client: { tui: { showToast } }, directory }) };
}

const message = () => ({
  message: { id: 'm' },
  parts: [{ id: 'prt_1', type: 'text', text: 'go' }],
});
const edit = [{ tool: 'edit', sessionID: 's' }, { args: { filePath: 'a', text: 'x'.repeat(1e6) } }];

test.each([undefined, 'exit 2', 'echo "{"', 'echo null', 'kill -9 $$', `echo '{"line":"l"}'`])(
  'never throws with the launcher %j',
  async (script) => {
    const { handlers } = await load(script);
    const output = message();
    await handlers['chat.message']({ sessionID: 's' }, output);
    expect(output).toEqual(message());
    for (const handler of Object.values(handlers)) {
      await expect(handler(...edit)).resolves.toBeUndefined();
      await expect(handler()).resolves.toBeUndefined();
    }
  },
);

test('gives the context to the model and the line to the person', async () => {
  const toasts = [];
  const { handlers } = await load(`echo '{"context":"c","line":"l"}'`, (t) => toasts.push(t.body));
  const output = message();
  await handlers['chat.message']({ sessionID: 's' }, output);
  expect(output.parts[1]).toMatchObject({ text: 'c', synthetic: true, messageID: 'm' });
  expect(toasts).toEqual([{ message: 'l', variant: 'warning' }]);
});

test("a subagent's subagent belongs to the session at the top", async () => {
  const { handlers, launcher } = await load('cat > "$0.payload"');
  for (const [id, parentID] of [
    ['child', 'top'],
    ['s', 'child'],
  ]) {
    await handlers.event({
      event: { type: 'session.created', properties: { info: { id, parentID } } },
    });
  }
  await handlers['tool.execute.before'](...edit);
  const payload = JSON.parse(readFileSync(`${launcher}.payload`, 'utf8'));
  const { event } = readHook('opencode', 'tool.execute.before', payload);
  expect(event).toMatchObject({ type: 'edit-start', session: 'top', subagent: 's' });
});
