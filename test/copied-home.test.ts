import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COPIED } from '../shared/protocol.js';
import { TIMING } from '../shared/timing.js';
import { settle, useLocalPair } from './support/in-process.js';
import { useWorld } from './support/use-world.js';
import { numberedLines } from './support/world.js';

async function pairWithCopy() {
  const local = await useLocalPair();
  const { ana, bo } = local;
  await ana.session.edit('src/auth.ts', numberedLines(100, { 5: 'ana' }));
  await bo.session.edit('src/auth.ts', numberedLines(100, { 5: 'bo' }));
  await settle(ana, bo);
  expect(await ana.session.prompt()).toContain('CONFLICT');
  for (const name of ['workspaces.json', 'workspaces', 'repositories.json']) {
    const from = join(bo.machine.home, '.runi/state', name);
    cpSync(from, join(local.world.root, 'copy/.runi/state', name), { recursive: true });
  }
  const machine = local.machine('copy');
  const repo = machine.clone(local.origin);
  return { ...local, copy: { machine, repo, session: await machine.session(repo) } };
}

test('a copied home stands down, says how to join, and joining leaves the original in', async () => {
  const { relay, ana, bo, copy } = await pairWithCopy();
  await expect.poll(async () => (await copy.machine.status(copy.repo)).problems).toEqual([COPIED]);
  expect(await copy.session.prompt()).toMatch(/is a copy.*runi join LINK/);
  for (const _ of [1, 2]) {
    await copy.machine.clock.skip(TIMING.reconnectMax);
    await settle(copy, bo, ana);
    expect(await ana.session.prompt()).toBe('');
  }
  expect(bo.machine.log).not.toContain('out of reach');

  await copy.machine.call('join', { link: await relay.invite('bo') });
  for (const { machine, repo } of [copy, bo]) {
    expect(await machine.status(repo)).toMatchObject({ relay: 'connected', problems: [] });
  }
});

test('a moved home carries on once the original is gone, and gives way if that returns', async () => {
  const { bo, copy } = await pairWithCopy();
  const relayOf = async ({ machine, repo }) => (await machine.status(repo)).relay;
  await expect.poll(async () => (await copy.machine.status(copy.repo)).problems).toEqual([COPIED]);
  await bo.machine.service.stop();
  await expect
    .poll(async () => {
      await copy.machine.clock.skip(TIMING.reconnectMax);
      return relayOf(copy);
    })
    .toBe('connected');

  await bo.machine.restart();
  await expect.poll(async () => (await copy.machine.status(copy.repo)).problems).toEqual([COPIED]);
  await expect.poll(() => relayOf(bo)).toBe('connected');
});

test('workers join by one reusable link, are warned, and leave nothing behind', async () => {
  const world = useWorld();
  const origin = world.origin();
  const relay = await world.relay();
  const ana = await world.member('ana', relay.invite('ana'), origin);
  await ana.machine.call('members', { recommend: 'autonomous' });
  const { link } = await ana.machine.call('invite', { member: 'ci', reusable: true });
  await (await ana.machine.session(ana.repo)).edit('src/auth.ts', numberedLines(100, { 5: 'a' }));
  await ana.machine.status(ana.repo);

  const [first, second] = [world.machine('first'), world.machine('second')];
  const repo = first.clone(origin);
  for (const worker of [first, second]) {
    const { stdout } = await worker.runi(['join', '-', '--machine', 'job'], worker.home, link);
    expect(stdout).toMatch(/recommends the mode autonomous.*runi config mode autonomous/s);
    expect((await worker.call('config', {})).mode).toBe('prompt');
  }
  await second.call('config', { key: 'mode', value: 'autonomous' });
  const session = await first.session(repo);
  await session.edit('src/auth.ts', numberedLines(100, { 5: 'ci' }));
  await expect.poll(() => session.prompt()).toContain('CONFLICT "src/auth.ts"');
  await first.status(repo);
  await expect
    .poll(async () => (await ana.machine.runi(['members'])).stdout)
    .toMatch(
      /ci +job online +[\d.]+ +prompt +hooks firing\n +job-2 online +[\d.]+ +autonomous +no hook for a day/,
    );

  await first.runi(['leave']);
  expect(await ana.machine.status(ana.repo)).toMatchObject({ overlaps: [], unmerged: [] });
  expect((await second.call('members', {})).relay).toBe('connected');
});

test('a home copied beside its running daemon gets a daemon of its own, and stops no other', async () => {
  const world = useWorld();
  const [original, copy] = [world.machine('original'), world.machine('copy')];
  const { pid } = await original.call('health', {});
  cpSync(join(original.home, '.runi/pid'), join(copy.home, '.runi/pid'), { recursive: true });
  expect(copy.daemonPid).toBeUndefined();
  expect((await copy.call('health', {})).pid).toBe(copy.daemonPid);
  expect(original.daemonPid).toBe(pid);
});
