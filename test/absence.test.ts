/** A machine or the relay is away for long, on clocks that skip. */
import { expect, onTestFinished, test } from 'vitest';
import { SECOND, TIMING } from '../shared/timing.js';
import { settle, useLocalWorld } from './support/in-process.js';
import { Tap } from './support/tap.js';
import { numberedLines } from './support/world.js';

/** Ana, through a tap, and Bo hold one line. */
async function colliding() {
  const local = useLocalWorld();
  const relay = await local.relay();
  const tap = await Tap.open(relay.url);
  onTestFinished(() => tap.close());
  const ana = await local.seat('ana', await relay.invite('ana', tap.url));
  const bo = await local.seat('bo', await relay.invite('bo'));
  await ana.session.edit('src/auth.ts', numberedLines(100, { 40: 'ana' }));
  await bo.session.edit('src/auth.ts', numberedLines(100, { 40: 'bo' }));
  await settle(ana, bo);
  for (const { session } of [ana, bo]) {
    await expect.poll(() => session.prompt()).toContain('CONFLICT');
  }
  return { relay, tap, ana, bo };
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
