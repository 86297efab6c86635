import { once } from 'node:events';
import { mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { homeOf } from '../shared/node/home.js';
import { spoolDirectoryOf, spooledFiles } from '../shared/node/spool.js';
import {
  filesUnder,
  launcherOf,
  payloadOf,
  runHook,
  SILENT,
  soloMachine,
} from './support/hooks.js';
import { useWorld } from './support/use-world.js';

function withoutCurl(world) {
  const bin = join(world.root, 'no-curl');
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, 'node'));
  symlinkSync('/usr/bin/git', join(bin, 'git'));
  return { PATH: bin };
}

describe.each([
  ['curl', () => ({})],
  ['Node', withoutCurl],
])('hooks that run out of time, by %s', (_client, environmentIn) => {
  test.each([
    ['runs again', 'SIGCONT'],
    ['dies', 'SIGKILL'],
  ])('count for their session when the daemon then %s', async (_fate, signal) => {
    const world = useWorld();
    const { machine, repo } = await soloMachine(world);
    const home = homeOf(machine.home);
    await runHook(machine, payloadOf(repo, 's', 'SessionStart'));
    await machine.status(repo);
    const env = { ...environmentIn(world), RUNI_HOOK_TIMEOUT: '' };
    const send = async (event, fields = {}) =>
      expect(await runHook(machine, payloadOf(repo, 's', event, fields), env)).toEqual(SILENT);
    const edit = {
      tool_name: 'Write',
      tool_input: { file_path: repo.path('é.ts'), content: 'hush' },
    };
    const command = { tool_name: 'Bash', tool_input: { command: 'hush' }, tool_use_id: 't' };

    const pid = machine.daemonPid;
    process.kill(pid, 'SIGSTOP');
    await send('UserPromptSubmit', { prompt: 'hush' });
    await send('PreToolUse', edit);
    repo.write('é.ts', 'by an edit\n');
    await send('PostToolUse', edit);
    // Only the times of its two hooks tie a command to what it wrote.
    await send('PreToolUse', command);
    repo.write('made.ts', 'by a command\n');
    await send('PostToolUse', command);
    await send('Stop');
    if (signal === 'SIGKILL') {
      await expect.poll(() => spooledFiles(home)).toHaveLength(6);
      expect(JSON.stringify(filesUnder(spoolDirectoryOf(home)))).not.toContain('hush');
      // As when it dies before it has saved its first scan.
      rmSync(join(home.state, 'worktrees'), { recursive: true, force: true });
    }
    process.kill(pid, signal);
    if (signal === 'SIGKILL') await expect.poll(() => machine.daemonPid).toBeUndefined();

    const sessions = async () =>
      (await machine.status(repo)).sessions.map(({ agent, state, files }) => ({
        agent,
        state,
        paths: files.map(({ path }) => path).sort(),
      }));
    await expect
      .poll(sessions)
      .toEqual([{ agent: 'claude', state: 'idle', paths: ['made.ts', 'é.ts'] }]);
    expect(readdirSync(spoolDirectoryOf(home))).toEqual([]);
    expect((await machine.call('health', {})).problems).toEqual([]);
  });
});

test('a late hook whose input stays open is spooled too', async () => {
  const world = useWorld();
  const { machine, repo } = await soloMachine(world);
  await machine.status(repo);
  const pid = machine.daemonPid;
  process.kill(pid, 'SIGSTOP');
  const env = { ...machine.env, RUNI_HOOK_TIMEOUT: '' };
  const hook = world.spawn(launcherOf(machine), ['hook', 'claude'], env);
  hook.stdin.write(payloadOf(repo, 's', 'SessionStart'));

  expect(await once(hook, 'exit')).toEqual([0, null]);
  process.kill(pid, 'SIGCONT');

  await expect.poll(async () => (await machine.status(repo)).sessions).toHaveLength(1);
});
