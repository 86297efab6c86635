/** Real relay processes and real daemons, through the faults of running a relay. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { findProgram } from './support/programs.js';
import { useBalancer } from './support/relay/balancer.js';
import { makeCertificate, OPENSSL } from './support/relay/certificate.js';
import { REDIS_SERVER, useRedis } from './support/relay/redis-server.js';
import { CLI, run, scratchEnvironment } from './support/run.js';
import { useWorld } from './support/use-world.js';
import { freePort, numberedLines, Relay } from './support/world.js';

const UNSHARE = findProgram('unshare');
const NSENTER = findProgram('nsenter');
const RECONNECT = { timeout: 60_000 };

function canMountPrivately() {
  if (!UNSHARE || !NSENTER) return false;
  if (spawnSync(UNSHARE, ['-rm', 'true']).status === 0) return true;
  if (process.env.RUNI_REQUIRE_PROGRAMS) throw new Error('User namespaces are turned off.');
  process.stderr.write('Skipping the test of a full disk, which needs user namespaces.\n');
  return false;
}

const claim = ({ machine, repo }, pattern, session) =>
  machine.call('claim', { cwd: repo.root, patterns: [pattern], caller: { session: session?.id } });

const send = ({ machine, repo }, to, text) => machine.call('send', { cwd: repo.root, to, text });

async function view({ machine, repo }, member) {
  const { relay, sessions } = await machine.status(repo);
  const theirs = sessions.filter((session) => session.member === member);
  return {
    relay,
    files: theirs.flatMap(({ files }) => files.map(({ path }) => path)).sort(),
    claims: theirs.flatMap(({ claims }) => claims.map(({ pattern }) => pattern)).sort(),
  };
}

/** Ana holds a file and a claim, and her message waits on the relay for Bo, who is away. */
async function getBusy({ ana, bo }) {
  const session = await ana.machine.session(ana.repo);
  await session.edit('src/auth.ts', numberedLines(100, { 5: 'ana' }));
  expect(await claim(ana, 'docs', session)).toMatchObject({ granted: true, decidedBy: 'relay' });
  await bo.machine.killDaemon();
  expect(await send(ana, 'bo', 'mind the docs')).toMatchObject({ state: 'waiting' });
  return session;
}

/** Asks Bo first: where Ana's daemon is stopped, only the store knows her claim and message. */
async function expectIntact({ ana, bo }, session) {
  await expect.poll(async () => (await view(bo, 'ana')).relay, RECONNECT).toBe('connected');
  const reader = await bo.machine.session(bo.repo);
  expect(await claim(bo, 'docs/a.md', reader)).toMatchObject({
    granted: false,
    decidedBy: 'relay',
  });
  await expect.poll(() => reader.prompt()).toContain('mind the docs');

  await expect.poll(async () => (await view(ana, 'bo')).relay, RECONNECT).toBe('connected');
  await session.edit('src/db.ts', numberedLines(100, { 5: 'ana' }));
  await expect
    .poll(() => view(bo, 'ana'))
    .toEqual({ relay: 'connected', files: ['src/auth.ts', 'src/db.ts'], claims: ['docs'] });
  await expect
    .poll(async () => (await ana.machine.call('sent', {})).messages)
    .toMatchObject([{ state: 'delivered' }]);
  expect(await reader.prompt()).not.toContain('mind the docs');
}

async function teamOn(world, anaLink, boLink, env) {
  const origin = world.origin();
  const ana = await world.member('ana', anaLink, origin, env);
  return { ana, bo: await world.member('bo', boLink, origin, env) };
}

function serveWith(world, args, env) {
  const all = { ...scratchEnvironment(world.root), ...env };
  const child = world.spawn(process.execPath, [CLI, 'relay', 'serve', ...args], all);
  const relay = { child, output: '' };
  child.stdout.on('data', (chunk) => (relay.output += chunk));
  return relay;
}

async function urlOf(relay) {
  await expect.poll(() => relay.output).toContain('\n');
  return JSON.parse(relay.output.split('\n')[0]).url;
}

describe('one relay', () => {
  it('comes back from kill -9 with members, claims and messages', async () => {
    const team = await useWorld().team();
    const session = await getBusy(team);
    await team.ana.machine.killDaemon();
    await team.relay.kill();
    await team.relay.start();
    await expectIntact(team, session);
  });

  it('is backed up while it runs, and restored elsewhere', async () => {
    const world = useWorld();
    const team = await world.team();
    const session = await getBusy(team);
    const host = world.machine('host');
    await team.ana.machine.killDaemon();
    expect((await host.runi(['relay', 'backup', 'all.json', ...team.relay.store])).code).toBe(0);
    await team.relay.kill();

    const store = ['--data', join(world.root, 'restored')];
    expect(await host.runi(['relay', 'restore', 'all.json', ...store])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(
        /made \d+s ago.*Access to acme\n +ana +admin +\S+\n +bo +\S+\n/s,
      ),
    });
    await new Relay(world, team.relay.port, store).start();
    await expectIntact(team, session);
  });

  it('takes its settings from the environment, logs JSON and drains on SIGTERM', async () => {
    const world = useWorld();
    const data = join(world.root, 'relay');
    const settings = { RUNI_RELAY_DATA: data, RUNI_RELAY_PORT: '0', RUNI_RELAY_HOST: '' };
    const relay = serveWith(world, [], settings);
    expect(await urlOf(relay)).toMatch(/^ws:\/\/127\.0\.0\.1:/);
    const env = { RUNI_RELAY_URL: await urlOf(relay), RUNI_RELAY_REDIS: 'overridden' };
    const invite = await world
      .machine('host', env)
      .runi(['relay', 'invite', 'ana', '--data', data]);
    await world.member('ana', invite.stdout, world.origin());
    relay.child.kill('SIGTERM');

    await expect.poll(() => relay.output).toContain('stopped');
    await expect.poll(() => relay.child.exitCode).toBe(0);
    const lines = relay.output.trim().split('\n');
    expect(lines.map((line) => JSON.parse(line).msg)).toEqual([
      'listening',
      'a machine joined',
      'changed the workspace',
      'draining',
      'stopped',
    ]);
  });

  it('is not backed up over a file of another kind', async () => {
    const world = useWorld();
    const { store } = await world.relay();
    const notes = join(world.root, 'notes.txt');
    writeFileSync(notes, 'mine');
    const outcome = await world.machine('host').runi(['relay', 'backup', notes, ...store]);
    expect(outcome).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("not a relay's backup"),
    });
    expect(readFileSync(notes, 'utf8')).toBe('mine');
  });

  it('is not moved to another store while it runs', async () => {
    const world = useWorld();
    const [, data] = (await world.relay()).store;
    const outcome = await world
      .machine('host')
      .runi(['relay', 'migrate', '--from', data, '--to', 'new']);
    expect(outcome).toMatchObject({ code: 1, stderr: expect.stringContaining('Stop it first') });
  });

  it.each([
    [['serve'], 2, /--data DIR or --redis URL/],
    [['serve', '--data', 'd', '--port', 'http'], 2, /A port is a number/],
    [['serve', '--data', 'd', '--tls-key', 'k'], 2, /certificate and its key/],
    [
      ['serve', '--data', 'd', '--tls-cert', 'c', '--tls-key', 'k'],
      1,
      /Cannot use the certificate/,
    ],
    [['invite', 'a b', '--data', 'd', '--url', 'ws://127.0.0.1'], 2, /cannot be a member's name/],
    [['invite', 'ana', '--data', 'd', '--url', 'http://127.0.0.1'], 2, /not a relay's address/],
    [['backup', 'file', '--data', 'typo'], 1, /holds no relay data/],

    [['serve', '--data', 'd', '--host', ''], 2, /Give an address/],
    [['migrate', '--from', 'd', '--to', 'localhost:6379'], 2, /redis:\/\/localhost:6379/],
  ])('explains `relay %s`', async (args, code, cause) => {
    const outcome = await useWorld()
      .machine('host')
      .runi(['relay', ...args]);
    expect(outcome).toEqual({ code, stdout: '', stderr: expect.stringMatching(cause) });
  });

  it.skipIf(!OPENSSL)('serves wss to daemons that trust its certificate', async () => {
    const world = useWorld();
    const { cert, key } = makeCertificate(world.root);
    const store = ['--data', join(world.root, 'relay')];
    const args = [...store, '--port', '0', '--tls-cert', cert, '--tls-key', key];
    const url = await urlOf(serveWith(world, args));
    const invite = (name) => new Relay(world, 0, store).invite(name, { url });
    const wary = world.machine('wary');
    const link = invite('cy');
    await expect(wary.call('join', { link })).rejects.toThrow(/certificate/);

    const env = { ...wary.env, NODE_EXTRA_CA_CERTS: cert };
    const joined = await run(process.execPath, [CLI, 'join', link], { cwd: wary.home, env });
    expect(joined.code, joined.stderr).toBe(0);
    await wary.killDaemon();
    await expect.poll(() => wary.call('members', {})).toMatchObject({ relay: 'connected' });

    const team = await teamOn(world, invite('ana'), invite('bo'), { NODE_EXTRA_CA_CERTS: cert });
    await expectIntact(team, await getBusy(team));
  });

  it.skipIf(!canMountPrivately())('outlasts a full disk, and loses nothing', async () => {
    const world = useWorld();
    const data = join(world.root, 'small');
    mkdirSync(data);
    const port = await freePort();
    const script = 'mount -t tmpfs -o size=4m tmpfs "$0" && exec "$@" --data "$0"';
    const serve = [process.execPath, CLI, 'relay', 'serve', '--port', String(port)];
    const child = world.spawn(UNSHARE, ['-rm', 'sh', '-c', script, data, ...serve]);
    const get = async (path) => (await fetch(`http://127.0.0.1:${port}${path}`)).text();
    await expect.poll(() => get('/healthz')).toBe('ok\n');
    const invite = (name) => {
      const args = [
        CLI,
        'relay',
        'invite',
        name,
        '--data',
        data,
        '--url',
        `ws://127.0.0.1:${port}`,
      ];
      const enter = ['-t', String(child.pid), '-U', '-m', '--preserve-credentials'];
      const options = { env: scratchEnvironment(world.root), encoding: 'utf8' };
      return spawnSync(NSENTER, [...enter, process.execPath, ...args], options).stdout;
    };
    const team = await teamOn(world, invite('ana'), invite('bo'));
    const { ana, bo } = team;
    const session = await ana.machine.session(ana.repo);

    const filler = `/proc/${child.pid}/root${data}/filler`;
    expect(() => writeFileSync(filler, Buffer.alloc(8 << 20))).toThrow(/ENOSPC/);
    await expect.poll(() => get('/healthz')).toContain('takes no writes');
    expect((await ana.machine.status(ana.repo)).problems).toMatchObject([
      { message: expect.stringMatching(/cannot use its store.*full/) },
    ]);
    expect(await claim(ana, 'docs', session)).toMatchObject({ decidedBy: 'offline' });
    expect(await send(ana, 'bo', 'mind the docs')).toMatchObject({ state: 'queued' });
    await bo.machine.killDaemon();
    await session.edit('src/auth.ts', numberedLines(100, { 5: 'ana' }));
    await expect
      .poll(() => view(bo, 'ana'))
      .toEqual({ relay: 'connected', files: ['src/auth.ts'], claims: [] });
    expect(await get('/metrics')).toMatch(/^runi_relay_store_errors_total [1-9]/m);

    rmSync(filler);
    await expect.poll(() => get('/healthz')).toBe('ok\n');
    await expect.poll(async () => (await view(bo, 'ana')).claims, RECONNECT).toEqual(['docs']);
    await expectIntact(team, session);
  });
});

describe.skipIf(!REDIS_SERVER)('relays on Redis', () => {
  async function twoRelays() {
    const world = useWorld();
    const redis = await useRedis();
    const first = await world.relay(['--redis', redis.url]);
    const second = await world.relay(['--redis', redis.url]);
    const team = await teamOn(
      world,
      first.invite('ana', { url: await useBalancer([first.port, second.port]) }),
      first.invite('bo', { url: await useBalancer([second.port, first.port]) }),
    );
    return { redis, first, second, team, session: await getBusy(team) };
  }

  it('go on when one of two is killed', async () => {
    const { first, team, session } = await twoRelays();
    expect(await (await fetch(`http://127.0.0.1:${first.port}/metrics`)).text()).toContain(
      'runi_relay_machines 1\n',
    );
    await first.kill();
    await expectIntact(team, session);
  });

  it('go on when Redis restarts, and revoke on both', async () => {
    const { redis, team, session } = await twoRelays();
    await redis.kill();
    await redis.start();
    await expectIntact(team, session);

    await team.ana.machine.call('members', { remove: 'bo' });
    await expect
      .poll(async () => (await team.bo.machine.call('health', {})).workspaces[0].problem?.message)
      .toMatch(/revoked/);
  });

  it('take over the data of a relay on SQLite', async () => {
    const world = useWorld();
    const team = await world.team();
    const session = await getBusy(team);
    await team.ana.machine.killDaemon();
    await team.relay.kill('SIGTERM');
    const { url } = await useRedis();
    const args = ['relay', 'migrate', '--from', team.relay.store[1], '--to', url];
    expect((await world.machine('host').runi(args)).stderr).toBe('Copied 1 workspace.\n');
    await new Relay(world, team.relay.port, ['--redis', url]).start();
    await expectIntact(team, session);
  });
});
