/** A machine or the relay is away for long, on clocks that skip. */
import { describe, expect, onTestFinished, test } from 'vitest';
import { formatInviteLink } from '../shared/invite-link.js';
import { SECOND, TIMING } from '../shared/timing.js';
import { settle, useLocalWorld } from './support/in-process.js';
import { Rig, STORES, useLocation } from './support/relay/rig.js';
import { Tap } from './support/tap.js';
import { useTappedPair } from './support/tapped-pair.js';
import { numberedLines } from './support/world.js';

/** Ana, through a tap, and Bo hold one line. */
async function colliding() {
  const { relay, tap, ana, bo } = await useTappedPair();
  await ana.session.edit('src/auth.ts', numberedLines(100, { 40: 'ana' }));
  await bo.session.edit('src/auth.ts', numberedLines(100, { 40: 'bo' }));
  await settle(ana, bo);
  for (const { session } of [ana, bo]) {
    await expect.poll(() => session.prompt()).toContain('CONFLICT');
  }
  return { relay, tap, ana, bo };
}

const AWAITED = [{ message: expect.stringContaining('a machine of ana has yet to reconnect') }];

/** In steps, between which the machine shows the relay that it is still there. */
async function endWait({ machine, repo }, skipAtRelay) {
  for (let waited = 0; waited < TIMING.reconnectMax + TIMING.hello; waited += TIMING.heartbeat) {
    await skipAtRelay(TIMING.heartbeat);
    machine.clock.skip(TIMING.heartbeat);
    await machine.status(repo);
  }
}

test('a laptop that sleeps goes offline, comes back by itself, and no warning repeats', async () => {
  const { relay, tap, ana, bo } = await colliding();
  const liveAtBo = async () =>
    (await bo.machine.status(bo.repo)).sessions.map(({ member }) => member).sort();

  tap.freeze();
  // In steps, between which Bo's machine shows the relay that it is still there.
  for (let asleep = 0; asleep < TIMING.offlineAfter; asleep += TIMING.heartbeat) {
    for (const { clock } of [relay, bo.machine]) clock.skip(TIMING.heartbeat);
    await liveAtBo();
  }
  await expect.poll(liveAtBo).toEqual(['bo']);
  const { members, unmerged } = await bo.machine.status(bo.repo);
  expect(unmerged).toMatchObject([{ member: 'ana', files: [{ path: 'src/auth.ts' }] }]);
  expect((await bo.machine.call('check', { cwd: bo.repo.root })).ok).toBe(false);
  expect(members.find(({ name }) => name === 'ana').machines).toMatchObject([{ online: false }]);
  expect(await bo.session.prompt()).toBe('');

  ana.machine.clock.skip(relay.clock.skipped);
  await expect.poll(liveAtBo).toEqual(['ana', 'bo']);
  expect(await ana.session.prompt()).toBe('');
  expect(await bo.session.prompt()).toBe('');
});

test('a relay that is away for a minute is told once, and so is its return', async () => {
  const { tap, ana } = await colliding();
  const { machine, repo, session } = ana;

  tap.cut();
  await expect.poll(async () => (await machine.status(repo)).relay).toBe('offline');
  expect((await machine.status(repo)).problems[0].message).toMatch(/out of reach/);
  expect(await session.prompt()).toBe('');
  machine.clock.skip(TIMING.lostSightAfter + SECOND);
  expect(await session.prompt()).toMatch(/^Runi: 1 notice.*\nOFFLINE: Runi has lost sight/);
  expect(await session.prompt()).toBe('');

  tap.heal();
  await expect.poll(() => session.prompt()).toMatch(/^Runi: 1 notice.*\nONLINE/);
});

test("the relay is stopped and started, and an absent teammate's work stands, also for a new daemon", async () => {
  const { relay, tap, bo } = await colliding();
  const expectStanding = async () => {
    await expect.poll(async () => (await bo.machine.status(bo.repo)).relay).toBe('connected');
    expect(await bo.machine.status(bo.repo)).toMatchObject({
      unmerged: [{ member: 'ana', files: [{ path: 'src/auth.ts' }] }],
      problems: [],
    });
    expect((await bo.machine.call('check', { cwd: bo.repo.root })).ok).toBe(false);
    expect(await bo.session.prompt()).toBe('');
  };
  await relay.restart(() => tap.cut());
  await expect.poll(async () => (await bo.machine.status(bo.repo)).problems).toMatchObject(AWAITED);
  await endWait(bo, (time) => relay.clock.skip(time));
  await expectStanding();
  await bo.machine.restart();
  await expectStanding();
});

test('no all-clear comes between the return of the relay and that of a teammate', async () => {
  const { relay, tap, ana, bo } = await colliding();
  await ana.session.edit('src/auth.ts', numberedLines(100, { 80: 'ana' }));
  await settle(ana, bo);
  const cwd = bo.repo.root;
  expect((await bo.machine.call('check', { cwd })).ok).toBe(true);

  await relay.restart(() => tap.cut());
  await ana.session.edit('src/auth.ts', numberedLines(100, { 40: 'ana' }));
  await expect.poll(async () => (await bo.machine.status(bo.repo)).relay).toBe('connected');
  expect(await bo.machine.call('check', { cwd })).toMatchObject({ ok: false, problems: AWAITED });
  const { order } = await bo.machine.call('plan', { cwd });
  expect(order.map(({ clean }) => clean)).toEqual([false, false]);

  tap.heal();
  await expect
    .poll(() => bo.machine.status(bo.repo))
    .toMatchObject({ problems: [], overlaps: [{ kind: 'conflict' }] });
});

test('a laptop that wakes does not wait for a teammate who left while it slept', async () => {
  const { relay, tap, ana, bo } = await colliding();
  tap.freeze();
  for (let asleep = 0; asleep < 2 * TIMING.offlineAfter; asleep += TIMING.heartbeat) {
    for (const { clock } of [relay, bo.machine]) clock.skip(TIMING.heartbeat);
    await bo.machine.status(bo.repo);
  }
  await bo.machine.restart({
    async meanwhile() {
      ana.machine.clock.skip(relay.clock.skipped);
      await expect
        .poll(() => ana.machine.status(ana.repo))
        .toMatchObject({ relay: 'connected', unmerged: [{ member: 'bo' }] });
      expect((await ana.machine.status(ana.repo)).problems).toEqual([]);
    },
  });
});

describe.each(STORES)('a relay on %s is killed, and a teammate does not reconnect', (kind) => {
  async function killed() {
    const local = useLocalWorld();
    const rig = new Rig(await useLocation(kind));
    const first = await rig.start();
    const [toAna, toBo] = [await Tap.open(first.url), await Tap.open(first.url)];
    for (const tap of [toAna, toBo]) onTestFinished(() => tap.close());
    const worker = async (name, { url }) =>
      local.worker(name, formatInviteLink({ url, code: await rig.invite(name) }));
    const [ana, bo] = [await worker('ana', toAna), await worker('bo', toBo)];
    await ana.session.edit('src/auth.ts', numberedLines(100, { 40: 'ana' }));
    await bo.session.edit('src/auth.ts', numberedLines(100, { 40: 'bo' }));
    await settle(ana, bo);
    expect(await bo.session.prompt()).toContain('CONFLICT');

    await rig.restart();
    toAna.cut();
    for (const tap of [toAna, toBo]) tap.relayUrl = rig.first.url;
    const status = async () => {
      await expect.poll(async () => (await bo.machine.status(bo.repo)).relay).toBe('connected');
      return bo.machine.status(bo.repo);
    };
    return { rig, toAna, ana, bo, status };
  }

  test('their work stands as last seen, until they say otherwise', async () => {
    const { rig, toAna, ana, bo, status } = await killed();
    expect((await status()).problems).toMatchObject(AWAITED);
    await endWait(bo, (time) => rig.pass(time));
    for (const wait of [0, 2 * TIMING.absentClaimGrace]) {
      rig.jump(wait);
      await rig.tick();
      expect(await status()).toMatchObject({
        sessions: [{ member: 'bo' }],
        unmerged: [{ member: 'ana', files: [{ path: 'src/auth.ts' }] }],
        problems: [],
      });
      expect((await bo.machine.call('check', { cwd: bo.repo.root })).ok).toBe(false);
      expect(await bo.session.prompt()).toBe('');
    }

    await ana.session.shell('git checkout src/auth.ts');
    toAna.heal();
    await expect.poll(async () => (await ana.machine.status(ana.repo)).relay).toBe('connected');
    await expect.poll(() => bo.session.prompt()).toContain('"src/auth.ts": ana no longer holds it');
    // Nobody has seen what became of it meanwhile.
    bo.repo.git('fetch', '-q');
    expect(await status()).toMatchObject({ unmerged: [], problems: [] });
  });

  test('a daemon that never saw them has a problem, until they are back', async () => {
    const { toAna, ana, bo, status } = await killed();
    await bo.machine.restart();
    expect((await status()).problems).toMatchObject([
      { message: expect.stringContaining('does not know all that ana holds') },
    ]);
    expect(await bo.session.prompt()).toMatch(/^BLIND.*does not know all that ana holds/m);
    toAna.heal();
    await expect.poll(async () => (await ana.machine.status(ana.repo)).relay).toBe('connected');
    await expect.poll(status).toMatchObject({ problems: [], overlaps: [{ kind: 'conflict' }] });
  });
});
