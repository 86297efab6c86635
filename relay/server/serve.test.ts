import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parseInviteLink } from '../../shared/invite-link.js';
import { CLOSE_FATAL, PROTOCOL_VERSION } from '../../shared/protocol.js';
import { DAY } from '../../shared/timing.js';
import { useBalancer } from '../../test/support/relay/balancer.js';
import { makeCertificate, OPENSSL } from '../../test/support/relay/certificate.js';
import { full, holder, REPOSITORY } from '../../test/support/relay/frames.js';
import { REDIS_SERVER, useRedis } from '../../test/support/relay/redis-server.js';
import { STORES, useLocation } from '../../test/support/relay/rig.js';
import { WireDaemon } from '../../test/support/relay/wire-daemon.js';
import { useWorld } from '../../test/support/use-world.js';
import { createInviteLink, serve } from '../index.js';
import { migrate } from '../transfer.js';

async function start(options = {}) {
  const location = options.location ?? (await useLocation('SQLite'));
  const relay = await serve({ host: '127.0.0.1', port: 0, ...options, location });
  onTestFinished(() => relay.stop());
  const get = (path) => fetch(relay.url.replace('ws', 'http') + path);
  const invite = async (member) => {
    const terms = { member, admin: false, reusable: false, ttl: DAY, workspace: 'acme' };
    const { link } = await createInviteLink(location, { ...terms, url: relay.url });
    return parseInviteLink(link).code;
  };
  return { ...relay, location, get, invite };
}

describe('a serving relay', () => {
  it('has health and metrics that name nobody', async () => {
    const { url, get, invite } = await start();
    await WireDaemon.signIn(url, (await WireDaemon.join(url, await invite('zelda'))).token);
    expect((await get('/healthz?probe=1')).status).toBe(200);
    expect((await get('/')).status).toBe(404);
    const metrics = await (await get('/metrics')).text();
    expect(metrics).toContain('runi_relay_machines 1\n');
    expect(metrics).toContain('runi_relay_frames_received_total 4\n');
    expect(metrics).not.toMatch(/zelda|acme/);
  });

  it.skipIf(!REDIS_SERVER)('is unhealthy while Redis is away', async () => {
    const redis = await useRedis();
    const { get } = await start({ location: { redis: redis.url } });
    await redis.kill();
    expect((await get('/healthz')).status).toBe(503);
    await redis.start();
    await expect.poll(async () => (await get('/healthz')).status).toBe(200);
  });

  it.skipIf(!REDIS_SERVER)('says so on a Redis replica, and follows a failover', async () => {
    const [first, second] = [await useRedis(), await useRedis()];
    const ports = [first.port];
    const address = (await useBalancer(ports)).replace('ws:', 'redis:');
    const { url, get, invite } = await start({ location: { redis: address } });
    const { token } = await WireDaemon.join(url, await invite('ana'));
    const daemon = await WireDaemon.signIn(url, token);
    await migrate({ redis: first.url }, { redis: second.url });

    await first.command('REPLICAOF', '127.0.0.1', second.port);
    expect((await get('/healthz')).status).toBe(503);
    expect((await daemon.next('health')).problem.message).toContain('READONLY');

    ports[0] = second.port;
    await expect.poll(async () => (await get('/healthz')).status).toBe(200);
    const again = await WireDaemon.signIn(url, token);
    await again.request({ op: 'track', repository: REPOSITORY });
    expect(again.all('health')).toEqual([]);
    await expect.poll(() => second.command('PUBSUB', 'CHANNELS')).toHaveLength(1);
  });

  it.each(STORES)('drains, and saves unmerged work to %s', async (kind) => {
    const { url, invite, stop, location } = await start({ location: await useLocation(kind) });
    const ana = await WireDaemon.join(url, await invite('ana'));
    const bo = await WireDaemon.join(url, await invite('bo'));
    const daemon = await WireDaemon.signIn(url, ana.token);
    await daemon.request({ op: 'track', repository: REPOSITORY });
    daemon.publish(full(holder('u', ['left'], { state: 'unmerged' })));
    await daemon.sync();
    await stop();
    expect((await daemon.next('refused')).message).toMatch(/shutting down/);
    expect(await daemon.closed).not.toBe(CLOSE_FATAL);

    const reader = await WireDaemon.signIn((await start({ location })).url, bo.token);
    expect(reader.sees(ana.identity.machine)).toEqual({ online: false, paths: ['left'] });
  });

  it('names a taken port, and lets go of its folder', async () => {
    const port = Number(new URL((await start()).url).port);
    const location = await useLocation('SQLite');
    await expect(start({ location, port })).rejects.toThrow(`Port ${port} on 127.0.0.1 is already`);
    await start({ location });
  });
});

describe.skipIf(!OPENSSL)('TLS', () => {
  it('serves wss, also from files with CRLF and a byte-order mark', async () => {
    const tls = makeCertificate(useWorld().root);
    const ca = readFileSync(tls.cert);
    for (const file of Object.values(tls)) {
      writeFileSync(file, `\ufeff${readFileSync(file, 'utf8').replaceAll('\n', '\r\n')}`);
    }
    const { url, invite } = await start({ tls });
    await expect(WireDaemon.open(url)).rejects.toThrow(/self.signed/);
    const daemon = await WireDaemon.open(url, { ca });
    const code = await invite('ana');
    daemon.send({ type: 'join', protocol: PROTOCOL_VERSION, code, machine: 'laptop' });
    expect((await daemon.next('joined')).identity.member).toBe('ana');
  });

  it('names files that cannot be used', async () => {
    const { root } = useWorld();
    const { cert, key } = makeCertificate(root);
    writeFileSync(join(root, 'empty'), '');
    for (const [tls, cause] of [
      [{ cert, key: makeCertificate(root, 'other').key }, /mismatch/],
      [{ cert: key, key: cert }, /no start line/],
      [{ cert: join(root, 'missing'), key }, /ENOENT/],
      [{ cert: join(root, 'empty'), key }, /is empty/],
    ]) {
      const { message } = await start({ tls }).catch((error) => error);
      expect(message).toMatch(/^Cannot use the certificate/);
      expect(message).toMatch(cause);
    }
  });
});
