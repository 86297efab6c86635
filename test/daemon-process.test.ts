import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connectToDaemon } from '../shared/node/client.js';
import { homeOf } from '../shared/node/home.js';
import { VERSION } from '../shared/node/install.js';
import { identifyProcess } from '../shared/node/processes.js';
import {
  copyInstall,
  filesUnder,
  launcherOf,
  overlappingSessions,
  payloadOf,
  runHook,
  SILENT,
  soloMachine,
} from './support/hooks.js';
import type { Machine } from './support/machine.js';
import { CLI, run } from './support/run.js';
import { useWorld } from './support/use-world.js';

const inHome = (machine: Machine, ...names: string[]) => join(machine.home, '.runi', ...names);
const logOf = (machine: Machine) => readFileSync(inHome(machine, 'logs', 'daemon.log'), 'utf8');
const startsOf = (machine: Machine) => logOf(machine).match(/"msg":"started"/g)?.length;

test('start, status, restart and stop', async () => {
  const machine = useWorld().machine('ana');
  const status = async () => {
    const { code, stdout } = await machine.runi(['daemon', 'status', '--json']);
    return { code, ...JSON.parse(stdout) };
  };
  expect(await status()).toEqual({ code: 1, running: false, pid: null });
  expect(existsSync(inHome(machine))).toBe(false);

  await machine.runi(['daemon', 'start']);
  const first = await status();
  expect(first).toMatchObject({ code: 0, running: true, pid: machine.daemonPid, version: VERSION });

  await machine.runi(['daemon', 'restart']);
  expect(identifyProcess(first.pid)).toBeUndefined();
  expect(machine.daemonPid).toBeDefined();

  expect(await machine.runi(['daemon', 'stop'])).toMatchObject({ code: 0 });
  expect(machine.daemonPid).toBeUndefined();
  expect(existsSync(inHome(machine, 'daemon.sock'))).toBe(false);
});

test('run stays in the foreground, refuses a second, and ends on SIGTERM', async () => {
  const world = useWorld();
  const machine = world.machine('ana');
  const daemon = world.spawn(process.execPath, [CLI, 'daemon', 'run'], machine.env);
  await once(daemon.stderr as NodeJS.ReadableStream, 'data');
  expect((await machine.call('health', {})).pid).toBe(daemon.pid);

  const second = await machine.runi(['daemon', 'run']);
  expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('already running') });

  daemon.kill('SIGTERM');
  expect(await once(daemon, 'exit')).toEqual([0, null]);
});

test('the home and the socket are private, though the home was not', async () => {
  const machine = useWorld().machine('ana');
  mkdirSync(inHome(machine));
  chmodSync(inHome(machine), 0o755);
  await machine.call('health', {});

  expect(statSync(inHome(machine)).mode & 0o777).toBe(0o700);
  expect(statSync(inHome(machine, 'daemon.sock')).mode & 0o777).toBe(0o600);
});

test.runIf(process.platform === 'linux')("the daemon does not keep an agent's keys", async () => {
  const machine = useWorld().machine('ana', { ANTHROPIC_API_KEY: 'dummy', KEPT: 'yes' });
  const { pid } = await machine.call('health', {});

  const environment = readFileSync(`/proc/${pid}/environ`, 'utf8');
  expect(environment).toContain('KEPT=yes');
  expect(environment).not.toContain('dummy');
});

test('many first calls at once share one daemon', async () => {
  const machine = useWorld().machine('ana');
  const answers = await Promise.all(Array.from({ length: 8 }, () => machine.call('health', {})));

  expect(new Set(answers.map(({ pid }) => pid)).size).toBe(1);
  expect(startsOf(machine)).toBe(1);
});

test('twenty hooks that find no daemon start one, and none is lost', async () => {
  const { machine, repo } = await soloMachine(useWorld());
  await machine.killDaemon();

  const start = (id: number) => runHook(machine, payloadOf(repo, `s${id}`, 'SessionStart'));
  const outcomes = await Promise.all(Array.from({ length: 20 }, (_, id) => start(id)));

  expect(outcomes).toEqual(Array(20).fill(SILENT));
  await expect.poll(() => startsOf(machine)).toBe(2);
  expect((await machine.status(repo)).sessions).toHaveLength(20);
  expect(startsOf(machine)).toBe(2);
});

test('after kill -9 a hook brings the daemon back, with the same holds and the new edit', async () => {
  const { machine, repo, first } = await overlappingSessions(useWorld());
  const files = async () => (await machine.status(repo)).sessions.flatMap((s) => s.files);
  const stored = () => JSON.stringify(filesUnder(inHome(machine, 'state')));
  await expect.poll(() => stored().match(/src\/auth\.ts/g)?.length).toBeGreaterThan(1);
  await machine.killDaemon();

  await first.edit('src/db.ts', 'while it was down\n');

  await expect.poll(() => machine.daemonPid).toBeDefined();
  expect((await files()).map(({ path }) => path).sort()).toEqual([
    'src/auth.ts',
    'src/auth.ts',
    'src/db.ts',
  ]);
  expect((await machine.status(repo)).sessions.map(({ agent }) => agent)).toEqual([
    'claude',
    'claude',
  ]);
  expect(await first.prompt()).toContain('src/auth.ts');
});

test("a killed agent's session and claims go", async () => {
  const { machine, repo } = await soloMachine(useWorld());
  const session = await machine.session(repo);
  const claim = (id?: string) =>
    machine.call('claim', { cwd: repo.root, caller: { session: id }, patterns: ['src'] });
  expect((await claim(session.id)).granted).toBe(true);

  session.process.kill('SIGKILL');

  await expect.poll(async () => (await machine.status(repo)).sessions).toEqual([]);
  expect((await claim()).granted).toBe(true);
});

test('a session that began with no daemon still goes with its agent', async () => {
  const { machine, repo } = await soloMachine(useWorld());
  const session = await machine.session(repo, 'before');
  await session.end();
  await machine.runi(['daemon', 'stop']);
  session.id = 'after';
  await session.prompt();
  expect((await machine.status(repo)).sessions).toHaveLength(1);

  session.process.kill('SIGKILL');

  await expect.poll(async () => (await machine.status(repo)).sessions).toEqual([]);
});

test('a hung daemon is named by a command, and replaced by restart', async () => {
  const machine = useWorld().machine('ana');
  const { pid } = await machine.call('health', {});
  process.kill(pid, 'SIGSTOP');

  const call = connectToDaemon({ home: homeOf(machine.home), env: machine.env, timeout: 200 });
  await expect(call('health', {})).rejects.toMatchObject({ fix: 'runi daemon restart' });

  expect(await machine.runi(['daemon', 'restart'])).toMatchObject({ code: 0 });
  expect(identifyProcess(pid)).toBeUndefined();
  expect(machine.daemonPid).toBeDefined();
});

test('a call that a killed daemon never read goes to its successor', async () => {
  const machine = useWorld().machine('ana');
  const { pid } = await machine.call('health', {});
  process.kill(pid, 'SIGSTOP');

  const answer = machine.call('health', {});
  await machine.killDaemon();

  expect((await answer).pid).not.toBe(pid);
});

test('a newer install replaces the daemon mid-session, and an older one does not', async () => {
  const world = useWorld();
  const { machine, repo, first } = await overlappingSessions(world);
  const startFrom = (cli: string) =>
    run(process.execPath, [cli, 'daemon', 'start'], { cwd: repo.root, env: machine.env });
  const before = await machine.call('health', {});

  await startFrom(copyInstall(world, '0.0.1'));
  expect(machine.daemonPid).toBe(before.pid);

  await startFrom(copyInstall(world, '99.0.0'));
  expect((await machine.call('health', {})).version).toBe('99.0.0');
  expect(identifyProcess(before.pid)).toBeUndefined();
  expect(readFileSync(launcherOf(machine), 'utf8')).toContain('runi-99.0.0');
  expect((await machine.status(repo)).overlaps).toHaveLength(1);
  expect(await first.prompt()).toContain('src/auth.ts');
});

test.each([
  ['home', ''],
  ['socket', 'daemon.sock'],
])('the daemon exits when its %s is deleted, and another can start', async (_what, name) => {
  const machine = useWorld().machine('ana');
  const { pid } = await machine.call('health', {});

  rmSync(inHome(machine, name), { recursive: true, maxRetries: 5 });

  await expect.poll(() => identifyProcess(pid)).toBeUndefined();
  expect((await machine.call('health', {})).pid).not.toBe(pid);
});

test('damaged state files are reported and kept, and the daemon runs', async () => {
  const { machine, repo } = await overlappingSessions(useWorld());
  await machine.runi(['daemon', 'stop']);
  const stored = Object.keys(filesUnder(inHome(machine, 'state'))).filter((name) =>
    name.endsWith('.json'),
  );
  expect(stored).not.toEqual([]);
  for (const name of stored) writeFileSync(inHome(machine, 'state', name), '{"version":1,"da');

  const { problems } = await machine.call('health', {});

  expect(problems.map(({ message }) => message).join()).toContain('is damaged');
  expect((await machine.status(repo)).repository.tracked).toBe(true);
  // A running daemon may be between keeping a damaged file and replacing it.
  await machine.runi(['daemon', 'stop']);
  const contents = Object.values(filesUnder(inHome(machine, 'state')));
  expect(contents.filter((text) => text === '{"version":1,"da')).toHaveLength(stored.length);
});

test('a daemon that cannot start says why, to the command and to doctor', async () => {
  const machine = useWorld().machine('ana');
  mkdirSync(inHome(machine, 'daemon.sock'), { recursive: true });

  const started = await machine.runi(['daemon', 'start']);

  expect(started).toMatchObject({ code: 1, stderr: expect.stringContaining('Cannot listen on') });
  expect((await machine.runi(['doctor'])).stdout).toMatch(/✗ Daemon .*Cannot listen on/);
});

test("the daemon's refusals keep their fix and their kind", async () => {
  const machine = useWorld().machine('ana');

  await expect(machine.call('config', { key: 'guard', value: 'maybe' })).rejects.toMatchObject({
    name: 'RuniError',
    usage: true,
    fix: expect.any(String),
  });
});
