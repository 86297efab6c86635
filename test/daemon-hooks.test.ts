import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { homeOf } from '../shared/node/home.js';
import { DIST } from '../shared/node/install.js';
import { writeLauncher } from '../shared/node/launcher.js';
import { socketPathOf } from '../shared/node/socket.js';
import { spoolDirectoryOf, spooledFiles } from '../shared/node/spool.js';
import {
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
import { freePort, type World } from './support/world.js';

/** The deadline that users have, which the other tests lengthen for the sake of busy machines. */
const REAL_DEADLINE = { RUNI_HOOK_TIMEOUT: '' };

/** A PATH with Node and git, and no curl. */
function withoutCurl(world: World) {
  const bin = join(world.root, 'no-curl');
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, 'node'));
  symlinkSync('/usr/bin/git', join(bin, 'git'));
  return { PATH: bin };
}

const CLIENTS = [
  ['curl', () => ({})],
  ['Node', withoutCurl],
] as const;

async function problemsOf(machine: Machine) {
  return (await machine.call('health', {})).problems.map(({ message }) => message).join('\n');
}

describe.each(CLIENTS)('by %s', (_client, environmentIn) => {
  test('a long home with spaces and quotes works, behind a proxy', async () => {
    const world = useWorld();
    const name = `Ana O'Neil "$HOME" \`x\` é ${'long '.repeat(25)}home`;
    const { machine, repo, first } = await overlappingSessions(world, name);
    const proxy = `http://127.0.0.1:${await freePort()}`;
    writeFileSync(join(machine.home, '.curlrc'), `include\nproxy = ${proxy}\n`);
    const env = { ...environmentIn(world), http_proxy: proxy, ALL_PROXY: proxy };

    const outcome = await runHook(machine, payloadOf(repo, first.id, 'UserPromptSubmit'), env);

    expect(outcome).toMatchObject({ code: 0, stderr: '' });
    expect(JSON.parse(outcome.stdout).hookSpecificOutput.additionalContext).toContain('auth.ts');
  });

  test('a hung daemon does not hold the hook, and the warning is kept for later', async () => {
    const world = useWorld();
    const { machine, repo, first } = await overlappingSessions(world);
    const pid = machine.daemonPid as number;
    const env = { ...environmentIn(world), RUNI_HOOK_TIMEOUT: '1' };
    const edit = { tool_name: 'Write', tool_input: { file_path: repo.path('src/db.ts') } };
    process.kill(pid, 'SIGSTOP');

    repo.write('src/db.ts', 'while it hung\n');
    const send = (event: string, fields?: object) =>
      runHook(machine, payloadOf(repo, first.id, event, fields), env);
    expect(await send('PostToolUse', edit)).toEqual(SILENT);
    expect(await send('UserPromptSubmit')).toEqual(SILENT);
    expect(
      await runHook(machine, payloadOf(repo, 'x', 'Stop'), { ...env, ...REAL_DEADLINE }),
    ).toEqual(SILENT);
    process.kill(pid, 'SIGCONT');

    const { sessions } = await machine.status(repo);
    const holders = sessions.filter(({ files }) => files.some(({ path }) => path === 'src/db.ts'));
    expect(holders.map(({ agent }) => agent)).toEqual(['claude']);
    expect(await first.prompt()).toContain('src/auth.ts');
  });

  test('input that is left open neither holds the hook nor loses the warning', async () => {
    const world = useWorld();
    const { machine, repo, first } = await overlappingSessions(world);
    const env = { ...machine.env, ...environmentIn(world), RUNI_HOOK_TIMEOUT: '2' };
    const hook = world.spawn(launcherOf(machine), ['hook', 'claude'], env);
    hook.stdin?.write(payloadOf(repo, first.id, 'UserPromptSubmit'));

    const [printed, ending] = await Promise.all([
      text(hook.stdout as NodeJS.ReadableStream),
      once(hook, 'exit'),
    ]);

    expect(ending).toEqual([0, null]);
    const told = [printed, await first.prompt()].filter((answer) => answer.includes('src/auth.ts'));
    expect(told).toHaveLength(1);
  });

  test('bad payloads are silent, reported without their content, and harm nobody', async () => {
    const world = useWorld();
    const { machine, repo, first } = await overlappingSessions(world);
    const env = environmentIn(world);
    const huge = payloadOf(repo, first.id, 'UserPromptSubmit', { prompt: 'hush'.repeat(12.5e6) });
    const pid = machine.daemonPid;

    for (const [input, cause] of [
      ['{"prompt": hush', 'is not JSON'],
      ['', '(0 bytes)'],
      ['["hush"]', 'not a JSON object'],
      [huge, 'larger than 16 MiB'],
    ] as const) {
      expect(await runHook(machine, input, env)).toEqual(SILENT);
      expect(await problemsOf(machine)).toContain(cause);
    }

    expect(machine.daemonPid).toBe(pid);
    expect(await first.prompt()).toContain('src/auth.ts');
    const stored = JSON.stringify(filesUnder(homeOf(machine.home).root));
    expect(stored).toContain('larger than 16 MiB');
    expect(stored).not.toContain('hush');
  });
});

test('a prompt right behind one that is given up on gets the warning', async () => {
  const { machine, repo, first } = await overlappingSessions(useWorld());
  const socketPath = socketPathOf(homeOf(machine.home));
  const startHook = () => request({ socketPath, method: 'POST', path: '/hook?agent=claude' });
  const payload = payloadOf(repo, first.id, 'UserPromptSubmit');
  const logged = async () => (await machine.runi(['log'], repo.root)).stdout;

  const abandoned = startHook().on('error', () => {});
  abandoned.write(payload);
  // Its answer is ready by the end of another call, and counts for nothing until it is taken.
  expect(await logged()).not.toContain('src/auth.ts');
  const answered = once(startHook().end(payload), 'response');
  // By the end of another call, the daemon has read the second prompt.
  await logged();
  abandoned.destroy();

  const [response] = await answered;
  expect(await text(response)).toContain('src/auth.ts');
  expect(await first.prompt()).toBe('');
  expect(await logged()).toContain('src/auth.ts');
});

test.runIf(process.platform === 'linux').each(['keep-alive', 'close'])(
  'an answer that the hook leaves unread is told again (connection: %s)',
  async (connection) => {
    const { machine, repo, first } = await overlappingSessions(useWorld());
    const payload = payloadOf(repo, first.id, 'UserPromptSubmit');
    const leave = () => {
      hook.destroy();
      return false;
    };
    // One byte shows that the answer has been written, and the rest stays in the socket.
    const onread = { buffer: Buffer.alloc(1), callback: leave };
    const hook = connect({ path: socketPathOf(homeOf(machine.home)), onread });

    const head = [
      'POST /hook?agent=claude HTTP/1.1',
      'host: runi',
      `connection: ${connection}`,
      `content-length: ${Buffer.byteLength(payload)}`,
    ];
    hook.write([...head, '', payload].join('\r\n'));
    await once(hook, 'close');

    expect(await first.prompt()).toContain('src/auth.ts');
    expect(await first.prompt()).toBe('');
  },
);

test('events wait in order while the daemon cannot start, without their content', async () => {
  const { machine, repo, first } = await overlappingSessions(useWorld());
  const home = homeOf(machine.home);
  await machine.runi(['daemon', 'stop']);
  const obstacle = join(home.root, 'daemon.sock');
  mkdirSync(obstacle);

  await first.edit('src/db.ts', 'hush\n');
  expect(await first.prompt('hush')).toBe('');
  await first.hook('Stop');
  expect(spooledFiles(home)).toHaveLength(4);
  expect(JSON.stringify(filesUnder(spoolDirectoryOf(home)))).not.toContain('hush');
  writeFileSync(join(spoolDirectoryOf(home), '0-0.json'), '{"version":1,');
  await expect.poll(() => machine.daemonPid).toBeUndefined();
  rmSync(obstacle, { recursive: true });

  const { sessions } = await machine.status(repo);
  expect(sessions.find(({ files }) => files.length === 2)).toMatchObject({
    agent: 'claude',
    state: 'idle',
  });
  expect(await first.prompt()).toContain('src/auth.ts');
  expect(spooledFiles(home)).toEqual([]);
  expect(await problemsOf(machine)).toContain('0-0.json');
});

describe('after a change of Node', () => {
  async function stoppedMachine() {
    const world = useWorld();
    const { machine, repo } = await soloMachine(world);
    await machine.runi(['daemon', 'stop']);
    const bin = join(world.root, 'other-node');
    mkdirSync(bin);
    const PATH = `${bin}:${machine.env.PATH}`;
    async function expectHookToWork() {
      expect(await runHook(machine, payloadOf(repo, 's', 'SessionStart'), { PATH })).toEqual(
        SILENT,
      );
      await expect.poll(() => machine.daemonPid).toBeDefined();
      expect((await machine.status(repo)).sessions).toHaveLength(1);
    }
    return { machine, bin, expectHookToWork };
  }

  test('a hook keeps to its own Node, whichever is on the PATH', async () => {
    const { bin, expectHookToWork } = await stoppedMachine();
    writeFileSync(join(bin, 'node'), '#!/bin/sh\nexit 9\n', { mode: 0o755 });
    await expectHookToWork();
  });

  test("a removed Node gives way to the PATH's, and the launcher is mended", async () => {
    const { machine, bin, expectHookToWork } = await stoppedMachine();
    writeLauncher(homeOf(machine.home), { node: join(bin, 'removed'), dist: DIST });
    await expectHookToWork();
    expect(readFileSync(launcherOf(machine), 'utf8')).toContain(process.execPath);
  });

  test("a removed install gives way to the PATH's", async () => {
    const { machine, bin, expectHookToWork } = await stoppedMachine();
    writeLauncher(homeOf(machine.home), { node: join(bin, 'removed'), dist: join(bin, 'dist') });
    writeFileSync(join(bin, 'runi'), `#!/bin/sh\nexec node '${CLI}' "$@"\n`, { mode: 0o755 });
    await expectHookToWork();
  });

  test('with no install left a hook is silent, and a command says why', async () => {
    const { machine, bin } = await stoppedMachine();
    writeLauncher(homeOf(machine.home), { node: process.execPath, dist: join(bin, 'dist') });
    const env = { ...machine.env, PATH: dirname(launcherOf(machine)) };

    expect(await runHook(machine, '{}', env)).toEqual(SILENT);
    const command = await run(launcherOf(machine), ['mcp'], { cwd: machine.home, env });
    expect(command).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Install Runi again'),
    });
  });
});

test('the launcher passes other commands to the CLI, and the CLI takes hooks too', async () => {
  const { machine, repo, first } = await overlappingSessions(useWorld());

  const args = ['overlap', 'a b/*', 'a b/c', '--json'];
  const overlap = await run(launcherOf(machine), args, { cwd: repo.root, env: machine.env });
  expect(JSON.parse(overlap.stdout).witness).toBe('a b/c');

  const prompt = payloadOf(repo, first.id, 'UserPromptSubmit');
  expect((await machine.runi(['hook', 'claude'], repo.root, prompt)).stdout).toContain('auth.ts');
});
