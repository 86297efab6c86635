/** A relay is restored from a backup that predates a removal. */
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { backUp, restore } from '../../relay/index.js';
import { TIMING } from '../../shared/timing.js';
import { AUTH, changed, check, checkSays, hears } from '../support/forecast.js';
import { settle, useLocalPair, useLocalWorld } from '../support/in-process.js';
import { WireDaemon } from '../support/relay/wire-daemon.js';
import { Tap } from '../support/tap.js';

/** Ana is an admin with a real daemon, which reaches the relay only while the tap lets it. */
async function scene() {
  const local = useLocalWorld();
  const relay = await local.relay();
  const tap = await Tap.open(relay.url);
  onTestFinished(() => tap.close());
  const ana = local.machine('ana');
  await ana.call('join', { link: await relay.invite('ana', tap.url) });
  const file = join(local.world.root, 'backup.json');
  const codeIn = (link: string) => link.split('#')[1];
  return {
    ana,
    relay,
    tap,
    invite: async (member: string, admin = false) =>
      codeIn((await ana.call('invite', { member, admin })).link),
    enrol: async (code: string, name?: string) =>
      (await WireDaemon.join(relay.url, code, name)).token,
    works: (token: string) =>
      WireDaemon.signIn(relay.url, token).then(
        (daemon) => daemon.close().then(() => true),
        (error) => (/revoked/.test(error.message) ? false : Promise.reject(error)),
      ),
    codeIn,
    backUp: () => backUp(relay.location, file),
    async restore() {
      tap.cut();
      await relay.restart(() => {
        rmSync(relay.location.data, { recursive: true });
        return restore(relay.location, file, Date.now());
      });
    },
    /** Resolves to the members, once a fresh daemon of Ana's has connected. */
    async anaReturns() {
      tap.heal();
      await ana.restart();
      const { members } = await ana.call('members', {});
      return members.map(({ name, admin, machines }) => [name, admin, machines.length]);
    },
  };
}

test('a removed member and a revoked machine lose their access again, at each restore', async () => {
  const { ana, invite, enrol, works, backUp, restore, anaReturns } = await scene();
  const bo = await enrol(await invite('bo'));
  const lost = await enrol(await invite('cy'), 'lost');
  const kept = await enrol(await invite('cy'), 'kept');
  await backUp();
  await ana.call('members', { remove: 'bo' });
  await ana.call('members', { remove: 'cy', machine: 'lost' });

  for (const _round of [1, 2]) {
    await restore();
    expect([await works(bo), await works(lost)]).toEqual([true, true]);
    expect(await anaReturns()).toEqual([
      ['ana', true, 1],
      ['cy', false, 1],
    ]);
    expect([await works(bo), await works(lost), await works(kept)]).toEqual([false, false, true]);
  }
});

test('a running daemon repeats what another admin did, even while it was away', async () => {
  const { ana, relay, tap, invite, enrol, works, backUp, restore, anaReturns } = await scene();
  const bo = await enrol(await invite('bo'));
  const di = await WireDaemon.signIn(relay.url, await enrol(await invite('di', true)));
  await backUp();
  tap.cut();
  await di.request({ op: 'remove', member: 'bo' });
  await di.close();
  await anaReturns();

  await restore();
  tap.heal();
  ana.clock.skip(TIMING.reconnectMax);
  await expect.poll(() => works(bo)).toBe(false);
});

test('whoever is invited again stays, with the rights of the new invite', async () => {
  const { ana, relay, invite, enrol, works, codeIn, backUp, restore, anaReturns } = await scene();
  await enrol(await invite('cy'));
  await ana.call('members', { remove: 'cy' });
  const cyAgain = await enrol(await invite('cy'));
  const bo = await enrol(await invite('bo', true));
  await backUp();
  await ana.call('members', { remove: 'bo' });

  await restore();
  const boAgain = await enrol(codeIn(await relay.invite('bo')));
  expect(await anaReturns()).toEqual([
    ['ana', true, 1],
    ['cy', false, 1],
    ['bo', false, 1],
  ]);
  expect([await works(bo), await works(boAgain), await works(cyAgain)]).toEqual([
    false,
    true,
    true,
  ]);
});

test('access that came of a revived token or invite goes with it', async () => {
  const { ana, relay, invite, enrol, works, backUp, restore, anaReturns } = await scene();
  const bo = await enrol(await invite('bo', true));
  const [ofCy, ofDi] = [await invite('cy'), await invite('di')];
  await backUp();
  await enrol(ofCy, 'lost');
  await ana.call('members', { remove: 'cy', machine: 'lost' });
  for (const remove of ['bo', 'di']) await ana.call('members', { remove });

  await restore();
  const cy = await enrol(ofCy);
  const revived = await WireDaemon.signIn(relay.url, bo);
  const terms = { member: 'eve', admin: true, reusable: true, ttl: TIMING.inviteDefault };
  const { code } = await revived.request<{ code: string }>({ op: 'invite', ...terms });
  const eve = await enrol(code);
  await anaReturns();
  expect([await works(bo), await works(cy), await works(eve)]).toEqual([false, false, false]);
  for (const voided of [ofDi, code]) await expect(enrol(voided)).rejects.toThrow(/revoked/);
});

test('an admin whose machine the backup lacks repeats the removals on joining again', async () => {
  const { ana, relay, tap, invite, enrol, works, backUp, restore } = await scene();
  const bo = await enrol(await invite('bo'));
  await backUp();
  await ana.call('join', { link: await relay.invite('ana', tap.url) });
  await ana.call('members', { remove: 'bo' });

  await restore();
  tap.heal();
  await ana.call('join', { link: await relay.invite('ana', tap.url) });
  expect(await works(bo)).toBe(false);
});

test('only an admin hears of removals, or can repeat one', async () => {
  const { ana, relay, invite, enrol } = await scene();
  const token = await enrol(await invite('bo'));
  await enrol(await invite('cy'));
  await ana.call('members', { remove: 'cy' });
  const bo = await WireDaemon.signIn(relay.url, token);
  expect(bo.all('removal')).toEqual([]);
  const removal = { id: 'forged', at: Date.now(), member: 'ana', machines: [], invites: [] };
  await expect(bo.request({ op: 'repeat-removal', removal })).rejects.toThrow(/Only an admin/);
  await bo.close();
});

test('work of a member who joined after the backup is a gap, also after a fetch', async () => {
  const { ana, relay, world, worker } = await useLocalPair();
  const file = join(world.root, 'backup.json');
  await backUp(relay.location, file);
  const dee = await worker('dee', await relay.invite('dee'));
  await dee.session.edit(AUTH, changed({ 10: 'dee' }));
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  await settle(dee, ana);
  expect(await hears(ana)).toContain('CONFLICT');

  await relay.restart(() => {
    rmSync(relay.location.data, { recursive: true });
    return restore(relay.location, file, Date.now());
  });
  await expect.poll(async () => (await ana.machine.call('members', {})).members).toHaveLength(2);
  await check(ana);
  ana.repo.git('fetch', '-q');
  expect(await checkSays(ana)).toContain('the relay no longer knows their machine');
  expect(await hears(ana)).not.toContain('CLEARED');
  expect(await ana.machine.call('report', { cwd: ana.repo.root })).toMatchObject({ open: 1 });
  expect((await check(ana)).ok).toBe(false);
  await ana.machine.call('accept', { cwd: ana.repo.root, path: AUTH });
  await expect.poll(async () => (await check(ana)).ok).toBe(true);
});

describe('a collision with unpushed work', () => {
  async function useCollision() {
    const scene = await useLocalPair();
    const { ana, bo } = scene;
    await bo.session.edit(AUTH, changed({ 10: 'bo' }));
    await ana.session.edit(AUTH, changed({ 10: 'ana' }));
    await settle(bo, ana);
    expect((await check(ana)).findings).toHaveLength(1);
    const says = async () => {
      ana.repo.git('fetch', '-q');
      return checkSays(ana);
    };
    return { ...scene, says };
  }

  test('is a gap once its machine has left', async () => {
    const { bo, says } = await useCollision();
    await bo.machine.call('leave', {});
    await expect.poll(says).toContain('no longer knows their machine');
  });

  test('is settled by a fetch where its machine has pushed it and left', async () => {
    const { ana, bo, says } = await useCollision();
    await ana.session.shell('git switch -qc mine');
    await bo.session.shell('git switch -qc done && git commit -qam It && git push -q origin HEAD');
    await settle(bo, ana);
    await bo.machine.call('leave', {});
    await expect.poll(() => checkSays(ana)).toContain('may have pushed it');
    bo.repo.git('push', '-q', 'origin', ':done');
    await expect.poll(says).toContain('No conflicts');
  });

  test("is a gap from the loss of the relay's data until both have joined again", async () => {
    const { ana, bo, relay, says } = await useCollision();
    await relay.restart(async () => rmSync(relay.location.data, { recursive: true }));
    await ana.machine.call('join', { link: await relay.invite('ana') });
    await check(ana);
    await ana.machine.call('track', { cwd: ana.repo.root });
    await expect.poll(says).toContain('no longer knows their machine');
    await bo.machine.call('join', { link: await relay.invite('bo') });
    await expect.poll(async () => (await check(ana)).findings).toHaveLength(1);
    await bo.session.shell(`git checkout ${AUTH}`);
    await expect.poll(says).toContain('No conflicts');
  });
});

test('a machine that joins again keeps the messages that it has sent and been sent', async () => {
  const { ana, bo, relay } = await useLocalPair();
  const send = ({ machine, repo }, to: string, text: string) =>
    machine.call('send', { cwd: repo.root, to, text });
  await send(ana, 'bo', 'For bo');
  await settle(ana, bo);
  await relay.restart(async () => {
    await send(bo, 'ana', 'For ana');
    rmSync(relay.location.data, { recursive: true });
  });
  for (const [name, { machine, repo }] of Object.entries({ ana, bo })) {
    await machine.call('join', { link: await relay.invite(name) });
    await machine.call('track', { cwd: repo.root });
  }
  await expect.poll(() => hears(ana)).toContain('For ana');
  await expect.poll(() => hears(bo)).toContain('For bo');
});
