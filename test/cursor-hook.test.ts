/** Cursor blocks a tool when a hook prints nothing, and `{}` grants nothing. */
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { cursorHookCommand, hookCommand } from '../agents/settings/commands.js';
import { homeOf } from '../shared/node/home.js';
import { writeLauncher } from '../shared/node/launcher.js';
import { launcherOf, overlappingSessions } from './support/hooks.js';
import { run } from './support/run.js';
import { useWorld } from './support/use-world.js';

test('Cursor gets one JSON object, whatever state Runi is in', async () => {
  const { machine, repo } = await overlappingSessions(useWorld());
  const launcher = launcherOf(machine);
  const payloadOf = (hook_event_name, fields) =>
    JSON.stringify({
      hook_event_name,
      conversation_id: 'c',
      workspace_roots: [repo.root],
      ...fields,
    });
  const shell = payloadOf('preToolUse', { tool_name: 'Shell' });
  async function printed(line, input = shell, env = {}) {
    const outcome = await run('sh', ['-c', line], {
      cwd: repo.root,
      env: { ...machine.env, ...env },
      input,
    });
    expect(outcome).toMatchObject({ code: 0, stderr: '' });
    return JSON.parse(outcome.stdout);
  }
  const own = cursorHookCommand(launcher);
  const asReleased = hookCommand(launcher, 'cursor');

  expect(await printed(own)).toEqual({});
  expect(await printed(asReleased)).toEqual({});
  expect(await printed(hookCommand(launcher, 'claude'), shell, { CURSOR_VERSION: '3' })).toEqual(
    {},
  );
  expect(await printed(own, 'no JSON')).toEqual({});
  expect((await machine.runi(['hook', 'cursor'], repo.root, shell)).stdout).toBe('{}');

  await printed(own, payloadOf('afterFileEdit', { file_path: repo.path('src/auth.ts') }));
  const prompt = payloadOf('beforeSubmitPrompt', { prompt: 'go on' });
  await expect
    .poll(async () => (await printed(own, prompt)).additional_context)
    .toContain('src/auth.ts');

  process.kill(machine.daemonPid, 'SIGSTOP');
  expect(await printed(own, shell, { RUNI_HOOK_TIMEOUT: '0.1' })).toEqual({});
  await machine.killDaemon();
  writeLauncher(homeOf(machine.home), { node: process.execPath, dist: '/removed' });
  expect(await printed(asReleased)).toEqual({});
  rmSync(launcher);
  expect(await printed(own)).toEqual({});
});
