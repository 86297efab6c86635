import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { PROBE_SESSION } from '../../agents/settings/define-installer.js';
import { probeReceipt } from '../../shared/node/hook-payload.js';
import { VERSION } from '../../shared/node/install.js';
import { CLI } from '../support/run.js';
import { Wine, windowsPath } from './wine.js';

const wine = new Wine();
beforeAll(() => wine.start());
afterAll(() => wine.close());

function windowsMachine() {
  const home = mkdtempSync(join(wine.root, "Zoë O'Neil "));
  const runi = (...args) => wine.node(home, [windowsPath(CLI), ...args]);
  const launcher = join(home, '.runi/bin/runi.cjs');
  const payloadOf = (session_id) =>
    JSON.stringify({ hook_event_name: 'Stop', session_id, cwd: windowsPath(home) });
  return {
    home,
    runi,
    launcher,
    payloadOf,
    hook: (session) =>
      wine.node(home, [windowsPath(launcher), 'hook', 'claude'], payloadOf(session)),
    daemon: async () => JSON.parse((await runi('daemon', 'status', '--json')).stdout),
    /** Starts a registered command as a client does: by its name, without a shell, on pipes. */
    async spawn({ command, args }, input) {
      const script = `const [command, args, input] = JSON.parse(fs.readFileSync(0, 'utf8'));
        process.stdout.write(child_process.execFileSync(command, args, { input }));`;
      return (await wine.node(home, ['-e', script], JSON.stringify([command, args, input]))).stdout;
    },
    evaluate: async (script) => (await wine.node(home, ['-p', script])).stdout.trim(),
  };
}

test('what setup registers reaches the daemon by its pipe, and serves MCP', async () => {
  const { home, runi, launcher, payloadOf, spawn, daemon } = windowsMachine();
  const settings = (name) => JSON.parse(readFileSync(join(home, name), 'utf8'));

  const setup = await runi('setup', '--yes', '--agent', 'claude');
  expect(setup.stdout, setup.stderr).toContain('Runi is set up.');

  const [hook] = settings('.claude/settings.json').hooks.Stop[0].hooks;
  expect(await spawn(hook, payloadOf(PROBE_SESSION))).toBe(probeReceipt('daemon'));
  expect(existsSync(join(home, '.runi/daemon.sock'))).toBe(false);

  const clientInfo = { name: 'test', version: '1' };
  const requests = [
    {
      method: 'initialize',
      params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo },
    },
    { method: 'tools/list' },
  ].map((request, id) => `${JSON.stringify({ jsonrpc: '2.0', id, ...request })}\n`);
  const printed = await spawn(settings('.claude.json').mcpServers.runi, requests.join(''));
  const [started, listed] = printed
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).result);
  expect(started.serverInfo).toEqual({ name: 'runi', version: VERSION });
  expect(listed.tools.map(({ name }) => name)).toContain('runi_team_status');

  const byHand = await wine.cmd([windowsPath(launcher.replace('.cjs', '.cmd')), '--version']);
  expect(byHand.stdout.trim()).toBe(VERSION);

  expect((await runi('uninstall', '--yes')).code).toBe(0);
  expect(readdirSync(join(home, '.runi/bin'))).toEqual([]);
  expect(await daemon()).toEqual({ running: false, pid: null });
});

test('a hook starts another daemon after one was killed', async () => {
  const { runi, hook, daemon, evaluate } = windowsMachine();
  await runi('daemon', 'start');
  const { pid } = await daemon();

  await evaluate(`process.kill(${pid}, 'SIGKILL')`);
  expect(await daemon()).toEqual({ running: false, pid: null });
  expect(await hook('first')).toEqual({ code: 0, stdout: '', stderr: '' });

  await expect.poll(async () => (await daemon()).running, { timeout: 60_000 }).toBe(true);
  expect((await runi('daemon', 'stop')).stdout).toContain('Stopped the daemon');
});

test.each(['1700000000000', 'unknown'])(
  'a process that has the pid of a dead daemon is left alone, and blocks no start (%s)',
  async (started) => {
    const { home, runi, daemon, evaluate } = windowsMachine();
    const bystander = await evaluate(`
      const options = { detached: true, stdio: 'ignore' };
      const child = child_process.spawn(process.execPath, ['-e', 'setTimeout(() => {}, 180000)'], options);
      child.unref();
      String(child.pid)`);
    mkdirSync(join(home, '.runi/pid'), { recursive: true });
    writeFileSync(join(home, `.runi/pid/${bystander}.${started}`), '');

    expect((await runi('daemon', 'stop')).stdout).toContain('not running');
    await runi('daemon', 'start');
    expect(await daemon()).toMatchObject({ running: true });
    expect((await runi('daemon', 'stop')).stdout).toContain('Stopped the daemon');

    expect(await evaluate(`String(process.kill(${bystander}, 0))`)).toBe('true');
  },
);
