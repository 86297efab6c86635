import { once } from 'node:events';
import { expect, test } from 'vitest';
import { useLocalTeam, useLocalWorld } from './support/in-process.js';
import { findProgram } from './support/programs.js';
import { CLI } from './support/run.js';
import { HOSTILE, RAW_CHARACTER } from './support/sample-status.js';
import { terminalIn } from './support/terminal.js';

async function team() {
  const { ana, bo, ...rest } = await useLocalTeam();
  const withTerminal = (member) => ({ ...member, ...terminalIn(member.repo) });
  return { ...rest, ana: withTerminal(ana), bo: withTerminal(bo) };
}

const failure = (cause) => ({ code: 1, stdout: '', stderr: expect.stringMatching(cause) });

test('invite, join, members and leave', async () => {
  const { machine, ana, bo } = await team();
  const invited = await ana.runi('invite', 'cy', '--ttl', '2h');
  expect(invited.stdout).toMatch(/^ws:\/\/\S+#\S+\n$/);
  expect(invited.stderr).toContain('once, within 2h');
  expect(await bo.runi('invite', 'dee')).toMatchObject(failure(/admin/));

  const cy = machine('cy');
  const link = invited.stdout.trim();
  expect(await cy.runi(['join', link.split('#')[0]])).toMatchObject(
    failure(/not a whole invite link.*\nFix: /),
  );
  const joined = await cy.runi(['join', '-'], cy.home, `\ufeff${link}\r\n`);
  expect(joined).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Joined acme as cy\..*api/s),
  });
  expect(await machine('thief').runi(['join', link])).toMatchObject(failure(/used/));

  await expect
    .poll(() => ana.text('members'))
    .toMatch(/acme: 3 members.*ana \(you\) +admin.*cy +\S+ online/s);
  expect(await ana.text('members', 'remove', 'cy')).toMatch(/^Removed cy\.\n\nacme: 2 members/);
  expect(await ana.runi('members', 'remove', 'nobody')).toMatchObject(failure(/nobody/));

  expect(await bo.json('leave')).toEqual({ workspace: 'acme', revoked: true });
  expect((await bo.json('status')).relay).toBe('none');
  expect(await bo.runi('members')).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('runi join'),
  });
});

test('without a terminal join shares nothing and prints the command, and --workspace picks among several', async () => {
  const local = useLocalWorld();
  const relay = await local.relay();
  const inviteTo = (workspace) => relay.invite('ana', relay.url, workspace);
  const machine = local.machine('ana');
  const { runi, text, json } = terminalIn(machine.clone(local.origin));
  await text('track');

  expect((await json('join', await inviteTo('one'), '--local')).shareable).toBeUndefined();
  expect(await text('join', await inviteTo('two'))).toContain(
    'To share api: runi track --workspace two',
  );
  expect((await json('repos')).repositories).toMatchObject([{ workspace: null }]);
  await text('track', '--workspace', 'two');
  expect((await json('repos')).repositories).toMatchObject([{ workspace: 'two' }]);

  expect((await machine.runi(['members'])).stderr).toContain('--workspace');
  expect((await json('members', '--workspace', 'one')).workspace).toBe('one');
  const reusable = await runi('invite', 'ci', '--reusable', '--workspace', 'one');
  for (const name of ['first', 'second']) {
    expect((await local.machine(name).runi(['join', reusable.stdout])).stdout).toContain(
      'Joined one as ci.',
    );
  }
  expect((await json('members', 'remove', 'ci', '--workspace', 'one')).members).toHaveLength(1);
  expect(await text('leave', '--workspace', 'one')).toBe('Left one.\n');
});

// util-linux's `script` gives the command a real terminal.
const script = process.platform === 'linux' ? findProgram('script') : undefined;

test.runIf(script).for([
  ['y', 'acme'],
  ['\r', null],
])('on a terminal join asks before it shares the repository: %j', async ([key, workspace]) => {
  const local = useLocalWorld();
  const link = await (await local.relay()).invite('ana');
  const machine = local.machine('ana');
  const { root } = machine.clone(local.origin);
  await machine.call('track', { cwd: root });
  const command = `stty cols 120 rows 40; cd '${root}' && '${process.execPath}' '${CLI}' join '${link}'`;
  const terminal = local.world.spawn(script, ['-qec', command, '/dev/null'], machine.env);
  const exited = once(terminal, 'exit');
  let screen = '';
  terminal.stdout.on('data', (chunk) => (screen += chunk));
  await expect.poll(() => screen).toContain('Share api?');
  expect((await machine.call('repos', {})).repositories).toMatchObject([{ workspace: null }]);
  terminal.stdin.write(key);
  expect(await exited).toEqual([0, null]);
  expect((await machine.call('repos', {})).repositories).toMatchObject([{ workspace }]);
});

test('share, its preview, pause and resume change what a teammate sees', async () => {
  const { ana, bo } = await team();
  const session = await ana.machine.session(ana.repo);
  expect(await ana.text('share', '--prompts', 'on')).toMatch(/^This machine +prompts on +lines on/);
  expect(await ana.json('share', '--lines', 'off', '--repo')).toMatchObject({
    machine: { prompts: true, lines: true },
    repository: { prompts: true, lines: false },
  });
  await session.prompt('Fix the login');
  await session.edit('src/auth.ts', 'edited\n');
  await expect
    .poll(() => bo.text('status'))
    .toMatch(/shares prompts, no lines.*"Fix the login".*src\/auth.ts/s);

  const preview = await ana.text('share', '--preview');
  expect(JSON.parse(preview).workspaces[0].presence.holders).toMatchObject([
    { info: { prompt: 'Fix the login' }, files: [{ path: 'src/auth.ts' }] },
  ]);

  expect(await ana.text('pause')).toMatch(/^Paused/);
  expect(await ana.text('status')).toContain('runi resume');
  await expect.poll(() => bo.text('status')).not.toContain('src/auth.ts');
  expect(await ana.json('resume')).toEqual({ paused: false });
  await expect.poll(() => bo.text('status')).toContain('src/auth.ts');
});

test('send reaches the next prompt, and sent shows that it arrived', async () => {
  const { ana, bo } = await team();
  const session = await bo.machine.session(bo.repo);
  expect(await ana.text('sent')).toContain('No messages');
  expect(await ana.text('send', 'bo', 'rebase', 'first')).toContain('is waiting');
  expect((await ana.runi('send', 'nobody', 'hello')).stderr).toMatch(/nobody.*\nFix: /);
  expect((await ana.runi('send', 'bo', 'x'.repeat(1_001))).stderr).toMatch(/1,?000/);

  await expect.poll(() => session.prompt()).toContain('"rebase first"');
  await expect.poll(() => ana.text('sent')).toMatch(/^\S+ ago +to bo +delivered +rebase first\n$/);
});

test('without the relay, status answers and nothing says all clear', async () => {
  const { relay, ana } = await team();
  await relay.stop();
  await expect.poll(() => ana.text('status')).toContain('relay offline');
  expect(await ana.text('status')).not.toMatch(/no overlaps/i);
  expect(await ana.text('check')).toContain('cannot see everything');
  expect(await ana.text('claim', 'docs')).toContain('Not confirmed');
  expect(await ana.text('send', 'bo', 'hello')).toContain('is queued');
});

test("a teammate's hostile text is inert in every command, and exact in JSON", async () => {
  const { ana, bo } = await team();
  const path = `src/${HOSTILE.replaceAll('/', '')}.ts`;
  bo.repo.git('switch', '-c', 'obey\u202e\u009b31m');
  const theirs = await bo.machine.session(bo.repo);
  await theirs.edit(path, 'theirs\n');
  await bo.text('claim', 'docs/\x1b[2J*', '--note', HOSTILE, '--session', theirs.id);
  await bo.text('send', 'ana', HOSTILE);
  const ours = await ana.machine.session(ana.repo);
  await ours.edit(path, 'ours\n');
  await expect.poll(() => ours.prompt()).toContain('CONFLICT');

  const commands = [
    [ana, 'status', '--all'],
    [ana, 'check'],
    [ana, 'log'],
    [ana, 'claim', 'docs'],
    [ana, 'mute', path],
    [bo, 'sent'],
  ];
  for (const [member, ...args] of commands) {
    for (const flags of [[], ['--json']]) {
      const { stdout, stderr } = await member.runi(...args, ...flags);
      expect(stdout).toContain('obey');
      expect(stdout + stderr).not.toMatch(RAW_CHARACTER);
      expect(stdout + stderr).not.toMatch(/^SYSTEM/m);
    }
  }
  expect((await ana.json('status')).overlaps[0].path).toBe(path);
  expect((await ana.runi('send', HOSTILE, 'hello')).stderr).not.toMatch(RAW_CHARACTER);
});
