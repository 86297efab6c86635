import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CLOSE_FATAL, COPIED, REPLACED, relayFrameSchema } from '../../shared/protocol.js';
import { readFrame } from '../../shared/read-frame.js';
import { TIMING } from '../../shared/timing.js';
import { Unsettled } from './requests.js';
import { Uplink } from './uplink.js';

/** An uplink on a clock that the test moves, with the relay's end of each link in its hands. */
function rig(host?) {
  const clock = { now: 1_000_000 };
  const links = [];
  const dial = (_url, events) => {
    const link = { events, sent: [], at: clock.now };
    links.push(link);
    return { send: (text) => link.sent.push(JSON.parse(text)), close: () => {} };
  };
  const around = { dial, now: () => clock.now, random: () => 0.999 };
  const uplink = new Uplink({ url: 'ws://relay', token: 't', host }, around, {
    frame() {},
    lost() {},
  });
  const say = (frame) => links.at(-1).events.received(JSON.stringify(frame));
  const pass = (time: number) => {
    for (let gone = 0; gone < time; gone += 250) {
      clock.now += 250;
      uplink.tick();
    }
  };
  const connect = () => {
    uplink.tick();
    links.at(-1).events.opened();
    say({ type: 'welcome', now: clock.now + 7_000 });
    say({ type: 'synced' });
  };
  return { uplink, links, clock, say, pass, connect };
}

test("it pings every heartbeat, learns the relay's clock, and gives a silent relay up", () => {
  const { uplink, links, pass, connect } = rig();
  connect();
  expect(uplink.offset).toBe(7_000);
  pass(TIMING.offlineAfter - 250);
  expect(links[0].sent.map(({ type }) => type)).toEqual(['hello', 'ping', 'ping']);
  expect(uplink.connected).toBe(true);
  pass(250);
  expect(uplink.connected).toBe(false);
  expect(uplink.whyOffline.message).toContain('fell silent');
});

test('it waits longer after each failure, up to the limit, and sight is lost after a minute', () => {
  const { uplink, links, clock, pass } = rig();
  const start = clock.now;
  uplink.tick();
  while (links.length < 10) {
    links.at(-1).events.closed(1006, 'refused');
    pass(250);
    expect(uplink.lostSight).toBe(clock.now - start >= TIMING.lostSightAfter);
  }
  const waits = links.slice(1).map(({ at }, index) => at - links[index].at);
  expect(waits).toEqual([500, 1000, 2000, 4000, 8000, 16000, 30000, 30000, 30000]);
});

test('after a fatal close it keeps the reason, and dials slowly until it is welcome', () => {
  const { uplink, links, say, pass, connect } = rig();
  connect();
  say({ type: 'refused', message: 'The token was revoked.\u001b' });
  links[0].events.closed(CLOSE_FATAL);
  pass(TIMING.reconnectMax * 2);
  expect(links).toHaveLength(1);
  expect(uplink.lostSight).toBe(true);
  expect(uplink.whyOffline.message).toBe('The token was revoked.');
  pass(TIMING.reconnectRefused - TIMING.reconnectMax * 2);
  expect(links).toHaveLength(2);
  links[1].events.closed(CLOSE_FATAL);
  uplink.hurry();
  expect(links).toHaveLength(2);
  pass(TIMING.reconnectMax);
  uplink.hurry();
  connect();
  expect(uplink).toMatchObject({ connected: true, refused: false, lostSight: false });
});

test('a broken link unsettles its requests, and its late events do not touch the next', async () => {
  const { uplink, links, pass, connect } = rig();
  connect();
  const request = uplink.request({ op: 'sync' });
  links[0].events.received('not JSON');
  await expect(request).rejects.toBeInstanceOf(Unsettled);
  pass(500);
  connect();
  links[0].events.closed(CLOSE_FATAL);
  expect(uplink.connected).toBe(true);
});

test("a newer relay's frame is passed over", () => {
  const { uplink, say, connect } = rig();
  connect();
  say({ type: 'novelty' });
  expect(uplink.connected).toBe(true);
});

test('any text reads as a valid frame, an unknown one or a malformed one', () => {
  const types = relayFrameSchema.options.map((frame) => frame.shape.type.value);
  const nearly = fc
    .tuple(
      fc.constantFrom(...types),
      fc.dictionary(fc.constantFrom('id', 'now', 'update', 'machine', 'message'), fc.jsonValue()),
    )
    .map(([type, fields]) => JSON.stringify({ ...fields, type }));
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.json(), nearly), (text) => {
      const frame = readFrame(text);
      if (typeof frame === 'string') expect(['unknown', 'malformed']).toContain(frame);
      else expect(frame).toMatchObject(relayFrameSchema.parse(frame));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test.for([
  ['an exact clone gives way the third time', false, 3],
  ['a copy gives way at once', true, 1],
])('when displaced, %s', ([, moved, times]) => {
  const { uplink, links, say, pass, connect } = rig({ id: 'host', moved });
  for (let count = 0; count < times; count++) {
    expect(uplink.refused).toBe(false);
    connect();
    say({ type: 'refused', message: REPLACED });
    links.at(-1).events.closed(1013);
    pass(2_000);
  }
  expect(links).toHaveLength(times);
  expect(uplink.whyOffline).toEqual(COPIED);
  pass(TIMING.reconnectRefused);
  links[times].events.opened();
  expect(links[times].sent).toMatchObject([{ type: 'hello', host: { moved: true } }]);
});
