import { setImmediate as settle } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { LIMITS } from '../../shared/limits.js';
import { CLOSE_FATAL, hello, PROTOCOL_VERSION } from '../../shared/protocol.js';
import { SECOND, TIMING } from '../../shared/timing.js';
import { changed, draft, full, holder } from '../../test/support/relay/frames.js';
import { useTeam } from '../../test/support/relay/rig.js';
import { WireDaemon } from '../../test/support/relay/wire-daemon.js';
import { RELAY_LIMITS } from '../limits.js';

async function expectRefusal(daemon, cause, { fatal = false } = {}) {
  expect((await daemon.next('refused')).message).toMatch(cause);
  expect((await daemon.closed) === CLOSE_FATAL).toBe(fatal);
}

function memoryLink() {
  const link = { frames: [], close: vi.fn(), pause: vi.fn(), resume: vi.fn(), buffered: () => 0 };
  return Object.assign(link, { send: (frame) => link.frames.push(frame) });
}

describe('before sign-in', () => {
  it.each([
    [{ type: 'hello', protocol: PROTOCOL_VERSION - 1 }, /Runi on this machine is too old/, true],
    [{ type: 'join', protocol: PROTOCOL_VERSION + 1, shape: 'new' }, /The relay is too old/, true],
    [{ type: 'ping' }, /must be hello or join/, false],
    [{ type: 'hello', protocol: PROTOCOL_VERSION, token: 5 }, /malformed frame: token/, false],
    [null, /malformed frame/, false],
    [{ type: 'hello', padding: 'x'.repeat(5_000) }, /too large: the limit is 4096/, false],
  ])('refuses case %#', async (frame, cause, fatal) => {
    const { rig } = await useTeam('SQLite');
    const daemon = await WireDaemon.open(`${rig.first.url}/any/path`);
    daemon.send(frame);
    await expectRefusal(daemon, cause, { fatal });
  });

  it('does not wait for the end of a large frame', async () => {
    const { rig } = await useTeam('SQLite');
    const daemon = await WireDaemon.open(rig.first.url);
    daemon.socket.send('x'.repeat(5_000), { fin: false });
    await expectRefusal(daemon, /too large/);
  });

  it('gives a connection ten seconds', async () => {
    const { rig } = await useTeam('SQLite');
    const daemon = await WireDaemon.open(rig.first.url);
    await rig.pass(TIMING.hello);
    await expectRefusal(daemon, /did not sign in within 10s/);
  });

  it('closes the oldest of too many silent connections', async () => {
    const { rig, bo } = await useTeam('SQLite');
    const links = Array.from({ length: RELAY_LIMITS.strangers }, memoryLink);
    for (const link of links) rig.first.relay.accept(link);
    await rig.connect(bo.token);
    expect(links.filter(({ close }) => close.mock.calls.length > 0)).toEqual([links[0]]);
  });
});

describe('after sign-in', () => {
  const presence = (counter, update) => JSON.stringify({ type: 'presence', counter, update });

  it.each([
    ['{"type":', /not JSON/],
    [presence(2, changed(holder('s', ['../x']))), /holders.0.files.0.path: not a path inside/],
    [presence(3, changed()), /missed a presence update/],
    ['x'.repeat(LIMITS.frameBytes + 1), /too large: the limit is 8388608/],
  ])('closes only the sender in case %#, and lets it return', async (text, cause) => {
    const { rig, ana, bo } = await useTeam('SQLite');
    bo.daemon.socket.send(text);
    await expectRefusal(bo.daemon, cause);
    await rig.connect(bo.token, full(holder('s', ['a'])));
    await expect.poll(() => ana.daemon.sees(bo.id).paths).toEqual(['a']);
  });

  it('wants a full presence first', async () => {
    const { rig, bo } = await useTeam('SQLite');
    await expect(rig.connect(bo.token, changed())).rejects.toThrow(/missed a presence update/);
  });

  it('fails a request that it cannot read, and goes on', async () => {
    const { bo } = await useTeam('SQLite');
    await expect(bo.daemon.request({ op: 'newer' })).rejects.toMatchObject({ retry: false });
    bo.daemon.send({ type: 'ping' });
    await bo.daemon.next('pong');
  });

  it('ignores repeated frames', async () => {
    const { ana, bo } = await useTeam('SQLite');
    bo.daemon.publish(changed(holder('s', ['a'])));
    await bo.daemon.request({ op: 'retain', ids: [] });
    const { id } = bo.daemon.all('result').at(-1);
    await bo.daemon.request({ op: 'claim', claims: [draft('c', 'src')] });

    bo.daemon.send(hello(bo.token));
    bo.daemon.send({ type: 'presence', counter: 1, update: full() });
    bo.daemon.send({ type: 'request', id, request: { op: 'retain', ids: [] } });
    await bo.daemon.sync();
    await ana.daemon.sync();
    expect(ana.daemon.sees(bo.id).paths).toEqual(['a']);
    expect(ana.daemon.claims.size).toBe(1);
    expect(bo.daemon.all('welcome')).toHaveLength(1);
  });

  it('drops a slow reader, who gets the present state on return', async () => {
    const { rig, ana, bo } = await useTeam('SQLite');
    const paths = Array.from({ length: 2_000 }, (_, n) => `${'x'.repeat(1_000)}${n}`);
    bo.daemon.socket.pause();
    for (let round = 0; round < 40 && ana.daemon.sees(bo.id).online; round++) {
      ana.daemon.publish(changed(holder('s', paths)));
      await ana.daemon.sync();
      rig.jump(SECOND / 2);
      await rig.tick();
    }
    expect(rig.first.relay.counters.slowReaders).toBe(1);
    bo.daemon.socket.resume();
    expect(await bo.daemon.closed).not.toBe(CLOSE_FATAL);
    expect((await rig.connect(bo.token)).sees(ana.id).paths).toHaveLength(paths.length);
  });

  it('slows a noisy connection and loses none of its frames', async () => {
    const { rig, ana, bo } = await useTeam('SQLite');
    const sent = RELAY_LIMITS.frameBurst + RELAY_LIMITS.framesPerSecond;
    for (let n = 0; n < sent; n++) bo.daemon.send({ type: 'ping' });
    await expect.poll(() => rig.first.relay.counters.throttles).toBe(1);
    await ana.daemon.sync();
    expect(bo.daemon.all('pong').length).toBeLessThan(RELAY_LIMITS.frameBurst);
    rig.jump(2 * SECOND);
    await rig.tick();
    await expect.poll(() => bo.daemon.all('pong').length).toBe(sent);
  });

  it('serialises a broadcast once', async () => {
    const { rig, ana, bo } = await useTeam('SQLite');
    const links = [bo, await rig.member('cy')].map(({ token }) => {
      const link = memoryLink();
      rig.first.relay.accept(link).receive(JSON.stringify(hello(token)));
      return link;
    });
    await settle();
    ana.daemon.publish(changed(holder('s', ['shared-bytes'])));
    await ana.daemon.sync();
    expect(String(links[0].frames.at(-1))).toContain('shared-bytes');
    expect(links[0].frames.at(-1)).toBe(links[1].frames.at(-1));
  });

  it('fails requests while the store does, and still admits and passes presence', async () => {
    const { rig, ana, bo } = await useTeam('SQLite');
    const commit = vi.spyOn(rig.first.backend.store, 'commit');
    commit.mockRejectedValue(new Error('disk I/O error'));
    const request = { op: 'claim', claims: [draft('c', 'src')] };
    const again = await rig.connect(bo.token, full(holder('u', ['a'], { state: 'unmerged' })));
    await expect(again.request(request)).rejects.toMatchObject({ retry: true });
    for (const daemon of [ana.daemon, again]) {
      expect((await daemon.next('health')).problem.message).toContain('disk I/O error');
    }
    await again.close();
    await rig.pass(TIMING.absentClaimGrace);
    expect(ana.daemon.sees(bo.id)).toEqual({ online: false, paths: ['a'] });

    commit.mockRestore();
    expect(await ana.daemon.request(request)).toEqual({ conflicts: [] });
    await rig.pass(3 * SECOND);
    await expect.poll(() => ana.daemon.all('health').slice(1)).toEqual([{ type: 'health' }]);
    await rig.restart();
    expect((await rig.connect(ana.token)).sees(bo.id).paths).toEqual(['a']);
  });
});
