/** An office: tinyproxy with a password, and a relay whose certificate a private authority signed. */
import { once } from 'node:events';
import { mkdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { homeOf } from '../shared/node/home.js';
import { isAnswering } from '../shared/node/socket.js';
import { filesUnder, payloadOf, runHook } from './support/hooks.js';
import { findProgram } from './support/programs.js';
import { makeCertificate, OPENSSL } from './support/relay/certificate.js';
import { CLI, run } from './support/run.js';
import { useWorld } from './support/use-world.js';
import { freePort, Relay } from './support/world.js';

const tinyproxy = findProgram('tinyproxy');
const PASSWORD = 'open-sesame';

async function startProxy(world, allowedPort) {
  const port = await freePort();
  const config = join(world.root, `proxy-${port}.conf`);
  const lines = [`Port ${port}`, 'Listen 127.0.0.1', `ConnectPort ${allowedPort}`];
  writeFileSync(config, `${[...lines, `BasicAuth ana ${PASSWORD}`].join('\n')}\n`);
  let log = '';
  world.spawn(tinyproxy, ['-d', '-c', config]).stdout.on('data', (chunk) => (log += chunk));
  await expect.poll(() => log).toContain('Accepting connections');
  return {
    host: `127.0.0.1:${port}`,
    url: (password = PASSWORD) => `http://ana:${password}@127.0.0.1:${port}`,
    tunnels: () => log.match(/Established connection/g)?.length ?? 0,
  };
}

async function useOffice() {
  const world = useWorld();
  const authority = makeCertificate(world.root, 'authority');
  const { cert, key } = makeCertificate(world.root, 'relay', authority);
  const store = ['--data', join(world.root, 'relay')];
  const port = await freePort();
  const flags = [...store, '--port', String(port), '--tls-cert', cert, '--tls-key', key];
  const served = world.spawn(process.execPath, [CLI, 'relay', 'serve', ...flags]);
  await Promise.race([once(served.stdout, 'data'), once(served.stderr, 'data')]);
  const url = `wss://127.0.0.1:${port}`;
  const relay = { port, invite: (name) => new Relay(world, port, store).invite(name, { url }) };
  const machine = world.machine('ana');
  const runi = (args, env) =>
    run(process.execPath, [CLI, ...args], { cwd: machine.home, env: { ...machine.env, ...env } });
  async function doctor() {
    const { checks } = JSON.parse((await runi(['doctor', '--json'])).stdout);
    return checks.find(({ id }) => id === 'relay');
  }
  const state = async () => (await machine.call('health', {})).workspaces[0].state;
  return { world, ca: authority.cert, relay, machine, runi, doctor, state };
}

test.skipIf(!tinyproxy || !OPENSSL)(
  'the proxy and the authority of a join serve a daemon that a bare hook starts',
  async () => {
    const { world, ca, relay, machine, runi, doctor, state } = await useOffice();
    const home = homeOf(machine.home);
    const proxy = await startProxy(world, relay.port);
    const office = { HTTPS_PROXY: proxy.url(), NODE_EXTRA_CA_CERTS: ca };
    const link = relay.invite('ana');
    await machine.call('health', {});

    const refused = await runi(['join', link], { ...office, HTTPS_PROXY: proxy.url('wrong') });
    expect(refused.stderr).toMatch(new RegExp(`the proxy ${proxy.host} .*HTTP 40[17]`));
    expect(refused.stderr).not.toContain('wrong');
    expect(await runi(['join', link], office)).toMatchObject({ code: 0, stderr: '' });
    // One for the invite, and one that stays.
    await expect.poll(proxy.tunnels).toBe(2);

    await machine.killDaemon();
    await runHook(machine, payloadOf({ root: machine.home }, 'first', 'SessionStart'));
    await expect.poll(() => isAnswering(home)).toBe(true);
    await expect.poll(state).toBe('connected');
    await expect.poll(proxy.tunnels).toBe(3);

    await runi(['daemon', 'restart'], { ...office, no_proxy: '127.0.0.0/8' });
    await expect.poll(state).toBe('connected');
    expect(proxy.tunnels()).toBe(3);

    const strict = await startProxy(world, 1);
    await runi(['daemon', 'restart'], { ...office, HTTPS_PROXY: strict.url() });
    await expect.poll(doctor).toMatchObject({
      status: 'fail',
      message: expect.stringContaining(`the proxy ${strict.host} refused (HTTP 403)`),
      fix: expect.stringContaining('NO_PROXY'),
    });
    const withPassword = Object.entries(filesUnder(home.root)).filter(([, text]) =>
      text.includes(PASSWORD),
    );
    expect(withPassword.map(([name]) => name)).toEqual(['network.json']);
    expect(statSync(join(home.root, 'network.json')).mode & 0o777).toBe(0o600);

    await runi(['daemon', 'restart']);
    await expect.poll(state).toBe('connected');
  },
);

test.skipIf(!OPENSSL)(
  "an extra authority adds to the system's, and doctor names one that has moved",
  async () => {
    const { world, ca, relay, runi, doctor, state } = await useOffice();
    const other = makeCertificate(world.root, 'other').cert;
    const env = { SSL_CERT_FILE: ca, NODE_EXTRA_CA_CERTS: other };
    expect(await runi(['join', relay.invite('ana')], env)).toMatchObject({ code: 0, stderr: '' });

    renameSync(other, `${other}.moved`);
    await runi(['daemon', 'restart']);
    await expect.poll(doctor).toMatchObject({
      status: 'fail',
      message: expect.stringContaining(`the CA file ${other} (ENOENT) cannot be read`),
    });

    await runi(['daemon', 'restart'], { NODE_EXTRA_CA_CERTS: ca });
    await expect.poll(state).toBe('connected');
  },
);

test("the place of git's global excludes serves a daemon that a bare hook starts", async () => {
  const world = useWorld();
  const machine = world.machine('ana');
  const repo = machine.clone(world.origin());
  const XDG_CONFIG_HOME = join(world.root, 'settings');
  mkdirSync(join(XDG_CONFIG_HOME, 'git'), { recursive: true });
  writeFileSync(join(XDG_CONFIG_HOME, 'git/ignore'), 'private.md\n');
  for (const path of ['private.md', 'public.md']) repo.write(path, 'x\n');
  const env = { ...machine.env, XDG_CONFIG_HOME };
  await run(process.execPath, [CLI, 'track'], { cwd: repo.root, env });
  await machine.killDaemon();
  await runHook(machine, payloadOf(repo, 'first', 'SessionStart'));
  await expect.poll(() => isAnswering(homeOf(machine.home))).toBe(true);
  const status = JSON.stringify(await machine.status(repo));
  expect(status).toContain('public.md');
  expect(status).not.toContain('private.md');
});
