import { once } from 'node:events';
import { expect, test } from 'vitest';
import { useLocalWorld } from './support/in-process.js';
import { findProgram } from './support/programs.js';
import { CLI, run } from './support/run.js';
import { terminalIn } from './support/terminal.js';
import { numberedLines } from './support/world.js';

/** With `spawned` the daemon is a process of its own, which a test can kill. */
async function alone({ tracked = true, spawned = false } = {}) {
  const { world, origin, machine: localMachine } = useLocalWorld();
  const machine = spawned ? world.machine('ana') : localMachine('ana');
  const repo = machine.clone(origin);
  if (tracked) await machine.call('track', { cwd: repo.root });
  return { world, machine, repo, ...terminalIn(repo) };
}

/** Two sessions, in two worktrees, that changed line 40 of one file. */
async function conflicting(options) {
  const setting = await alone(options);
  const first = await setting.machine.session(setting.repo);
  const second = await setting.machine.session(setting.repo.worktree('billing'));
  await first.edit('src/auth.ts', numberedLines(100, { 40: 'first' }));
  await second.edit('src/auth.ts', numberedLines(100, { 40: 'second' }));
  return { ...setting, first, second };
}

test('track, repos and untrack', async () => {
  const { repo, text, json } = await alone({ tracked: false });
  expect(await text('status')).toMatch(/not tracked.*\n +Fix: .*runi track/);
  expect(await text('repos')).toContain('No repository is tracked');

  expect(await text('track', '--as', 'acme/api', '--base', 'main')).toContain(
    'Tracking acme/api on this machine only, against main.',
  );
  expect(await text('repos')).toContain(`  ${repo.root}\n`);
  expect((await json('repos')).repositories).toMatchObject([{ name: 'acme/api', workspace: null }]);
  expect(await text('status')).toContain('No overlaps.');

  expect(await text('untrack')).toBe('No longer tracking acme/api.\n');
  expect((await json('status')).repository.tracked).toBe(false);
});

test('outside a repository a command names the cause, and --all still answers', async () => {
  const { world, machine, json } = await alone();
  const other = machine.clone(world.origin({ 'index.html': '' }, 'site'), 'site');
  await machine.call('track', { cwd: other.root });
  const outside = terminalIn({ root: machine.home, env: machine.env });

  expect(await outside.runi('track')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/repository.*\nFix: /),
  });
  expect(await outside.text('status', '--all')).toMatch(/api .*site |site .*api /s);
  const { repository, repositories } = await json('status', '--all');
  expect(repository.name).toContain('api');
  expect(repositories).toHaveLength(2);
});

test('status and check report a conflict, and only check fails on it', async () => {
  const { runi, text, json, second } = await conflicting();
  expect(await text('status')).toMatch(
    /^1 overlap\n +conflict +src\/auth.ts lines 40 .*2 live sessions/ms,
  );
  const status = await json('status');
  expect(status).toMatchObject({
    relay: 'none',
    overlaps: [{ path: 'src/auth.ts', kind: 'conflict' }],
  });
  expect(status.sessions.map(({ id }) => id).sort()).toEqual(status.overlaps[0].sessions.sort());

  expect(await runi('check')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/✗ +conflict +src\/auth.ts.*on billing/),
  });
  await second.edit('src/auth.ts', numberedLines(100, { 90: 'second' }));
  expect(await json('check')).toMatchObject({ ok: true, findings: [{ kind: 'apart' }] });
  expect(await text('check', '--staged')).toContain('No conflicts.');
});

test('mute silences a warning until unmute, and log shows what was told', async () => {
  const { text, json, first } = await conflicting();
  expect(await text('log')).toContain('nothing yet');
  expect(await text('mute', 'src/auth.ts')).toBe('Muted in this worktree\n  src/auth.ts\n');
  expect(await json('mute')).toEqual({ patterns: ['src/auth.ts'], sessions: [] });
  expect(await text('status')).toContain('(muted)');
  expect(await first.prompt()).toBe('');

  expect(await text('unmute')).toContain('Nothing is muted');
  await expect.poll(() => first.prompt()).toContain('CONFLICT');
  expect(await text('log', '--session', first.id)).toMatch(
    /^\d{4}-\d\d-\d\d [\d:]{8} .*overlap +conflict src\/auth.ts/m,
  );
  expect((await json('log', '--limit', '1')).rows).toMatchObject([
    { type: 'overlap', path: 'src/auth.ts' },
  ]);
});

test('claim is granted, refused with a witness, and free again after release', async () => {
  const { machine, repo, runi, text, json } = await alone();
  const session = await machine.session(repo);
  expect(
    await text('claim', 'src/bar/*.ts', '--session', session.id, '--ttl', '2h', '--note', 'bars'),
  ).toMatch(/^Claimed src\/bar\/\*.ts as session \w+, for 2h\./);

  const refused = await runi('claim', 'docs', 'src/*/foo.ts', '--json');
  expect(refused.code).toBe(1);
  expect(JSON.parse(refused.stdout)).toMatchObject({
    granted: false,
    conflicts: [{ pattern: 'src/*/foo.ts', against: 'src/bar/*.ts', witness: 'src/bar/foo.ts' }],
  });
  expect((await runi('claim', '../outside')).code).toBe(2);
  expect((await runi('claim', 'docs', '--session', 'unknown')).stderr).toContain('unknown');

  expect(await text('release', '--session', session.id)).toBe('Released src/bar/*.ts.\n');
  const fromSrc = terminalIn({ root: repo.path('src'), env: repo.env });
  expect(await fromSrc.json('claim', '*/foo.ts')).toMatchObject({
    granted: true,
    patterns: ['src/*/foo.ts'],
  });
  expect((await json('release', 'src/*/foo.ts')).released).toEqual(['src/*/foo.ts']);
});

test('config lists, reads and sets, and refuses an unknown value', async () => {
  const { runi, text, json } = await alone();
  expect(await json('config')).toEqual({
    guard: 'warn',
    'edit-notes': 'off',
    unmerged: 'list',
    inbox: 'team',
    mode: 'prompt',
    fetch: 'off',
    try: 'off',
    'stop-check': 'off',
  });
  expect(await text('config', 'guard', 'deny')).toMatch(/^guard +deny/);
  expect(await runi('config', 'guard', 'loud')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('deny'),
  });
  expect(await text('config', 'guard')).toBe('deny\n');
  expect(await text('config')).toMatch(/^inbox +team/m);
});

test('app prints a URL on loopback that answers', async () => {
  const { text } = await alone({ spawned: true });
  const url = (await text('app', '--no-open')).trim();
  expect(url).toMatch(/^http:\/\/(127\.0\.0\.1|runi-\w+\.localhost):\d+\/\S*$/);
  expect((await fetch(`http://127.0.0.1:${new URL(url).port}`)).status).toBe(200);
});

test('status --watch follows edits, and waits for a daemon that was stopped', async () => {
  const { machine, repo, start } = await alone({ spawned: true });
  const session = await machine.session(repo);
  const watching = start('status', '--watch');
  const streaming = start('status', '--watch', '--json');
  await expect.poll(() => watching.stdout).toContain('1 live session');

  await session.edit('src/db.ts', 'edited\n');
  await expect.poll(() => watching.stdout).toContain('holds   src/db.ts');
  const latest = () => JSON.parse(streaming.stdout.split('\n').at(-2) ?? '{}');
  await expect.poll(latest).toMatchObject({ sessions: [{ files: [{ path: 'src/db.ts' }] }] });

  await machine.killDaemon();
  await expect.poll(() => watching.stderr).toContain('The daemon is not running.');
  expect(machine.daemonPid).toBeUndefined();
  await machine.call('health', {});
  await session.edit('src/routes.ts', 'edited\n');
  await expect.poll(() => watching.stdout).toContain('src/routes.ts');
});

const script = process.platform === 'linux' && findProgram('script');

test.skipIf(!script)('status --watch redraws a terminal, within its height', async () => {
  const { world, machine, repo } = await conflicting({ spawned: true });
  const command = `cd '${repo.root}' && stty rows 8 && exec '${process.execPath}' '${CLI}' status --watch`;
  const terminal = world.spawn(script, ['-qec', command, '/dev/null'], repo.env);
  let printed = '';
  terminal.stdout.on('data', (chunk) => (printed += chunk));
  const screen = () => printed.split('\x1b[H\x1b[J').at(-1);

  await expect.poll(screen).toMatch(/conflict +src\/auth.ts.*more lines do not fit.*\n/s);
  expect(screen().split('\n')).toHaveLength(8);
  await machine.killDaemon();
  await expect.poll(screen).toContain('The daemon is not running.');
  expect(screen()).not.toContain('src/auth.ts');
  terminal.stdin.write('\x03');
  await once(terminal, 'exit');
});

test.skipIf(!script)('colours only a terminal, and not under NO_COLOR', async () => {
  const { repo } = await alone();
  const inTerminal = async (env) => {
    const args = ['-qec', `'${process.execPath}' '${CLI}' status`, '/dev/null'];
    return (
      await run(script, args, { cwd: repo.root, env: { ...repo.env, TERM: 'xterm', ...env } })
    ).stdout;
  };
  expect(await inTerminal({})).toContain('\x1b[32mNo overlaps.');
  expect(await inTerminal({ NO_COLOR: '1' })).toContain('\nNo overlaps.');
});

test.each([{}, { CI: 'true' }, { FORCE_COLOR: '1' }])('colours no pipe, under %o', async (env) => {
  const { repo } = await alone();
  const options = { cwd: repo.root, env: { ...repo.env, ...env } };
  const { stdout } = await run(process.execPath, [CLI, 'status'], options);
  expect(stdout).toContain('No overlaps.');
  expect(stdout).not.toContain('\x1b');
});
