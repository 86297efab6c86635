import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { filesUnder, launcherOf, payloadOf } from './support/hooks.js';
import { findProgram } from './support/programs.js';
import { CLI, run } from './support/run.js';
import { useWorld } from './support/use-world.js';

const SETTINGS = '.claude/settings.json';
const OWN_SETTINGS = `{
  // Mine.
  "env": { "API_KEY": "dummy-key" },
  "hooks": {
    "Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }]
  }
}
`;

function laptop(files: Record<string, string> = {}) {
  const world = useWorld();
  // Only the system's programs, so that no agent that is really installed is found.
  const machine = world.machine('ana', { PATH: '/usr/bin:/bin' });
  const repo = machine.clone(world.origin());
  const path = (name: string) => join(machine.home, name);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  }
  const runi = (...args: string[]) => machine.runi(args, repo.root);
  const read = (name: string) => readFileSync(path(name), 'utf8');
  return { world, machine, repo, path, read, runi };
}

test('setup tracks, registers a hook that works, and is safe to repeat', async () => {
  const { machine, repo, read, runi } = laptop({ [SETTINGS]: '{}' });

  const first = await runi('setup', '--yes');

  expect(first).toMatchObject({ code: 0, stdout: expect.stringContaining('the hook works') });
  const written = read(SETTINGS);
  const { command } = JSON.parse(written).hooks.UserPromptSubmit[0].hooks[0];
  const input = payloadOf(repo, 's', 'UserPromptSubmit');
  await run('sh', ['-c', command], { cwd: repo.root, env: repo.env, input });
  expect((await machine.status(repo)).sessions).toMatchObject([{ agent: 'claude' }]);
  expect(await machine.call('config', {})).toMatchObject({ unmerged: 'list', 'edit-notes': 'off' });

  const again = await runi('setup');
  expect(again).toMatchObject({ code: 0, stdout: expect.stringContaining('already set up') });
  expect(read(SETTINGS)).toBe(written);
});

test('a dry run, or no terminal, shows the changes but no key, and changes nothing', async () => {
  const { machine, runi } = laptop({ [SETTINGS]: '{"env":{"API_KEY":"dummy-key"}}' });
  const before = filesUnder(machine.home);

  const dry = await runi('setup', '--dry-run');
  const unasked = await runi('setup');

  expect(dry).toMatchObject({ code: 0, stdout: expect.stringContaining('runi hook claude') });
  expect(dry.stdout).not.toContain('dummy-key');
  expect(unasked).toMatchObject({ code: 2, stderr: expect.stringContaining('--yes') });
  expect(filesUnder(machine.home)).toEqual(before);
});

test('comments, other hooks, a symlink and its mode are kept, and uninstall restores all', async () => {
  const { path, read, runi } = laptop({ 'dotfiles/claude.json': OWN_SETTINGS });
  chmodSync(path('dotfiles/claude.json'), 0o640);
  mkdirSync(path('.claude'));
  symlinkSync('../dotfiles/claude.json', path(SETTINGS));

  await runi('setup', '--yes');
  for (const kept of ['// Mine.', 'say done', 'hook claude']) {
    expect(read('dotfiles/claude.json')).toContain(kept);
  }
  expect(statSync(path(SETTINGS)).mode & 0o777).toBe(0o640);

  expect(await runi('uninstall', '--yes')).toMatchObject({ code: 0 });
  expect(read(SETTINGS)).toBe(OWN_SETTINGS);
  expect(lstatSync(path(SETTINGS)).isSymbolicLink()).toBe(true);
});

test('a link to a file that is not there yet is written through', async () => {
  const { path, read, runi } = laptop();
  mkdirSync(path('.claude'));
  symlinkSync('../dotfiles/claude.json', path(SETTINGS));

  await runi('setup', '--yes');

  expect(read('dotfiles/claude.json')).toContain('hook claude');
});

test("one agent's broken settings stop setup, which names the line and changes nothing", async () => {
  const { machine, runi } = laptop({
    [SETTINGS]: '{}',
    '.gemini/settings.json': '{\n"a": 1\n"b"}',
  });
  const before = filesUnder(machine.home);

  const outcome = await runi('setup', '--yes');

  expect(outcome).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('settings.json, line 3'),
  });
  expect(filesUnder(machine.home)).toEqual(before);
});

test('a read-only file undoes the earlier changes', async () => {
  const { path, read, runi } = laptop({ [SETTINGS]: OWN_SETTINGS, '.gemini/settings.json': '{}' });
  chmodSync(path('.gemini/settings.json'), 0o444);

  const outcome = await runi('setup', '--yes');

  expect(outcome).toMatchObject({ code: 1, stderr: expect.stringContaining('read-only') });
  expect(read(SETTINGS)).toBe(OWN_SETTINGS);
  expect(existsSync(path('.claude.json'))).toBe(false);
});

test('every agent is set up by name, and uninstall leaves no trace of it', async () => {
  const { machine, runi } = laptop();
  const names = ['claude', 'codex', 'gemini', 'copilot', 'opencode', 'cursor'];

  const outcome = await runi('setup', '--yes', ...names.flatMap((name) => ['--agent', name]));
  expect(outcome.stdout.match(/the hook works/g)).toHaveLength(names.length - 1);
  expect(outcome.stdout).not.toContain('Codex: the hook works');
  expect(outcome.stdout).toContain('Codex will ask once');

  await runi('uninstall', '--yes');
  expect(readdirSync(machine.home).sort()).toEqual(['.runi', 'api']);
  expect((await runi('uninstall')).stdout).toContain('nothing to remove');
});

test("after uninstall, a running agent's hooks do not bring the daemon back", async () => {
  const { machine, repo, path, runi } = laptop({ [SETTINGS]: '{}' });
  await runi('setup', '--yes');
  const session = await machine.session(repo);

  await runi('uninstall', '--yes');

  expect(await session.prompt()).toBe('');
  expect(existsSync(launcherOf(machine))).toBe(false);
  expect(existsSync(path('.runi/spool'))).toBe(false);
  expect(machine.daemonPid).toBeUndefined();
});

test('flags set the two offers, also outside a repository', async () => {
  const { machine } = laptop();

  const outcome = await machine.runi([
    'setup',
    '--yes',
    '--unmerged',
    'warn',
    '--edit-notes',
    'on',
  ]);

  expect(outcome).toMatchObject({ code: 0, stdout: expect.stringContaining('no git repository') });
  expect(await machine.call('config', {})).toMatchObject({ unmerged: 'warn', 'edit-notes': 'on' });
});

test('a change of mode reaches the hooks, also in a moved folder, or says what to run', async () => {
  const { machine, repo, path, read, runi } = laptop({ '.gemini/settings.json': '{}' });
  await machine.call('health', {});
  const env = { ...machine.env, CLAUDE_CONFIG_DIR: path('moved') };
  const args = [CLI, 'setup', '--yes', '--agent', 'claude', '--agent', 'gemini'];
  const { stdout } = await run(process.execPath, args, { cwd: repo.root, env });
  expect(stdout).toMatch(/runi config mode autonomous\n.*runi setup --statusline/);
  expect(read('moved/settings.json')).not.toMatch(/Read|statusLine/);
  chmodSync(path('.gemini/settings.json'), 0o444);

  const changed = await runi('config', 'mode', 'autonomous');

  expect(read('moved/settings.json')).toContain('|Read');
  expect(changed.stdout).toMatch(/hooks in Claude Code\..*read-only.*runi setup --agent gemini/s);
  expect((await runi('doctor')).stdout).toContain('runi setup --agent gemini');
});

test('the mode decides only what was not set, also where 0.1 stored every default', async () => {
  const settings = { guard: 'deny', 'edit-notes': 'off', unmerged: 'list', inbox: 'team' };
  const stored = JSON.stringify({ version: 1, data: { settings } });
  const { machine, runi } = laptop({ '.runi/state/preferences.json': stored });
  const config = (key, value) => machine.call('config', { key, value });

  const implied = { guard: 'deny', 'edit-notes': 'on', unmerged: 'warn' };
  expect(await config('mode', 'autonomous')).toMatchObject(implied);
  await config('edit-notes', 'off');
  await machine.killDaemon();
  expect((await runi('config', 'mode', 'autonomous')).stdout).toContain('edit-notes stays off');
  expect(await config('edit-notes', 'default')).toMatchObject(implied);
  expect(await config('mode', 'prompt')).toMatchObject(settings);
});

test('an unknown agent is wrong usage', async () => {
  const outcome = await laptop().runi('setup', '--agent', 'clod');

  expect(outcome).toMatchObject({ code: 2, stderr: expect.stringContaining('claude, codex') });
});

test('setup does not share a repository that was kept local', async () => {
  const { world, machine, repo, runi } = laptop();
  await machine.call('join', { link: (await world.relay()).invite('ana') });
  await machine.call('track', { cwd: repo.root, local: true });

  await runi('setup', '--yes');

  expect((await machine.call('repos', {})).repositories).toMatchObject([{ workspace: null }]);
});

// util-linux's `script` gives the command a real terminal.
const script = process.platform === 'linux' ? findProgram('script') : undefined;

test.runIf(script)('on a terminal it asks, and keeps what an agent saves meanwhile', async () => {
  const { world, machine, repo, path, read } = laptop({ [SETTINGS]: '{}' });
  const command = `stty cols 120 rows 40; cd '${repo.root}' && '${process.execPath}' '${CLI}' setup`;
  const terminal = world.spawn(script as string, ['-qec', command, '/dev/null'], machine.env);
  const exited = once(terminal, 'exit');
  let screen = '';
  terminal.stdout?.on('data', (chunk) => (screen += chunk));
  async function answer(question: string, key: string) {
    await expect.poll(() => screen).toContain(question);
    terminal.stdin?.write(key);
  }

  await answer('Make these changes?', 'y');
  await answer('while they work', 'y');
  writeFileSync(path(SETTINGS), '{"theme": "dark"}');
  await answer('status line', 'y');
  await answer('about to finish', 'y');

  expect(await exited).toEqual([0, null]);
  expect(JSON.parse(read(SETTINGS))).toMatchObject({
    theme: 'dark',
    hooks: { PostToolUse: [{ matcher: expect.stringContaining('Read') }] },
    statusLine: { command: expect.stringContaining('runi statusline') },
  });
  expect(await machine.call('config', {})).toMatchObject({
    mode: 'autonomous',
    'stop-check': 'on',
  });
});

test('uninstall finds a folder that a variable had moved at setup', async () => {
  const { machine, repo, path, runi } = laptop({ 'moved/settings.json': OWN_SETTINGS });
  const env = { ...machine.env, CLAUDE_CONFIG_DIR: path('moved') };
  await run(process.execPath, [CLI, 'setup', '--yes'], { cwd: repo.root, env });
  expect(readFileSync(path('moved/settings.json'), 'utf8')).toContain('hook claude');
  expect(await runi('uninstall', '--yes')).toMatchObject({ code: 0 });
  expect(readdirSync(path('moved'))).toEqual(['settings.json']);
  expect(readFileSync(path('moved/settings.json'), 'utf8')).toBe(OWN_SETTINGS);
});
