import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { launcherOf, SILENT, soloMachine } from './support/hooks.js';
import { run } from './support/run.js';
import { useWorld } from './support/use-world.js';

test('the status line names a conflict, by either path, and uses up no warning', async () => {
  const { machine, repo } = await soloMachine(useWorld());
  const other = repo.worktree('größe');
  const [first, second] = [await machine.session(repo), await machine.session(other)];
  const launcher = launcherOf(machine);
  const ask = (cwd, input = '', env = machine.env) =>
    run(launcher, ['statusline'], { cwd, env, input });
  await first.edit('src/auth.ts', 'first\n');
  expect(await ask(repo.root)).toEqual(SILENT);
  await second.edit('src/auth.ts', 'second\n');
  await machine.status(repo);

  const line = { ...SILENT, stdout: 'Runi: conflict in src/auth.ts with main\n' };
  const named = JSON.stringify({ session_id: second.id, cwd: machine.home });
  expect(await ask(other.root)).toEqual(line);
  expect(await ask(other.root, 'not JSON')).toEqual(line);
  expect(await ask(machine.home, named)).toEqual(line);
  expect(await ask(other.root, '', { ...machine.env, PATH: '/no-curl' })).toEqual(line);
  expect(await machine.runi(['statusline'], other.root)).toEqual(line);
  expect(await ask(machine.home)).toEqual(SILENT);
  // As tmux runs it: outside any pane, with an input that never ends.
  const env = { ...machine.env, TMUX: 'socket' };
  expect(await text(spawn(launcher, ['statusline'], { cwd: other.root, env }).stdout)).toBe(
    line.stdout,
  );
  expect(await second.prompt()).toContain('CONFLICT');

  await second.end();
  expect(await ask(other.root)).toEqual(line);
  await machine.call('accept', { cwd: other.root, path: 'src/auth.ts' });
  expect(await ask(other.root)).toEqual(SILENT);
  await machine.call('accept', { cwd: other.root, path: 'src/auth.ts', undo: true });
  expect(await ask(other.root)).toEqual(line);
  await machine.call('mute', { cwd: other.root, target: 'src/**' });
  expect(await ask(other.root)).toEqual(SILENT);

  await machine.killDaemon();
  expect(await ask(repo.root)).toEqual(SILENT);
  expect(await machine.runi(['statusline'], repo.root)).toEqual(SILENT);
  expect(machine.daemonPid).toBeUndefined();
});
