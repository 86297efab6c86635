/** What the released versions stored, recorded from their daemons and relays. 0.1's has no folder. */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { renderRestore } from '../cli/render/restore.js';
import { withStore } from '../relay/store/open.js';
import { restore } from '../relay/transfer.js';
import { DAY, TIMING } from '../shared/timing.js';
import { Rig, STORES, useLocation } from './support/relay/rig.js';
import { WireDaemon } from './support/relay/wire-daemon.js';
import { Tap } from './support/tap.js';
import { useWorld } from './support/use-world.js';

const pathOf = (name) => join(import.meta.dirname, 'fixtures/released', name);
const read = (name) => readFileSync(pathOf(name), 'utf8');
/** The frames that gave out the backup's tokens and its invite, and told the relay's time. */
const crossings = read('frames.jsonl')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const framesTo = (side) => crossings.filter(({ to }) => to === side).map(({ frame }) => frame);

describe.each(STORES)('the released backup in %s', (kind) => {
  test("has its members and work, and an unattributed invite goes with an admin's removal", async () => {
    const rig = new Rig(await useLocation(kind));
    const restored = await restore(rig.location, pathOf('backup.json'), rig.now());
    const [{ now }] = framesTo('daemon').filter(({ type }) => type === 'welcome');
    expect(renderRestore(restored, now + 3.5 * DAY).join('\n')).toMatch(
      /no date. Its last activity was 3d ago.*ana +admin +laptop\n +bo +laptop/s,
    );
    rig.jump(now - rig.now());
    await rig.start();
    const [ana, bo] = framesTo('daemon').filter(({ type }) => type === 'joined');
    const daemon = await rig.connect(bo.token);
    expect(daemon.sees(ana.identity.machine).paths).toContain('src/auth.ts');
    expect([...daemon.claims.values()].map(({ pattern }) => pattern)).toEqual(['docs']);
    expect((await daemon.next('message')).message.text).toBe('still waiting');

    const { code } = framesTo('daemon').find(({ result }) => result?.code).result;
    const admin = await rig.member('di', rig.last, await rig.invite('di', { admin: true }));
    await admin.daemon.request({ op: 'remove', member: 'ana' });
    await expect(WireDaemon.join(rig.last.url, code)).rejects.toThrow(/revoked/);
  });
});

test('a machine that a released relay saw leave is in doubt, until it is back', async () => {
  const rig = new Rig(await useLocation('sqlite'));
  const [[id, records]] = Object.entries(JSON.parse(read('backup.json')).workspaces);
  const [ana, bo] = framesTo('daemon').filter(({ type }) => type === 'joined');
  records[`seats/${ana.identity.machine}`] = { number: 1, seenAt: rig.now() };
  const entries = Object.entries(records).map(([key, row]) => [key, JSON.stringify(row)]);
  await withStore(rig.location, 'write', (store) => store.commit(id, { revision: 0, entries }));
  await rig.start();
  const daemon = await rig.connect(bo.token);
  const lastOfAna = () =>
    daemon.frames.findLast(
      ({ type, machine }) => type === 'presence' && machine === ana.identity.machine,
    );
  expect(lastOfAna()).toMatchObject({ incomplete: true });
  await rig.connect(ana.token);
  await expect.poll(() => lastOfAna().incomplete).toBeUndefined();
});

function writeState(fixture: string, home: string, relayUrl: string): void {
  const state = read(fixture).replaceAll('wss://relay.example.com', relayUrl);
  const files = JSON.parse(state.replaceAll(/\/home\/\w+/g, home));
  for (const [name, content] of Object.entries(files)) {
    const path = join(home, '.runi/state', name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, JSON.stringify(content));
  }
}

test('a daemon starts from the released state files, with nothing damaged or lost', async () => {
  const machine = useWorld().machine('ana');
  const absentRelay = await Tap.open('');
  onTestFinished(() => absentRelay.close());
  absentRelay.cut();
  writeState('state.json', machine.home, absentRelay.url);
  expect(await machine.call('config', {})).toMatchObject({ guard: 'deny' });
  expect((await machine.call('share', {})).machine).toMatchObject({ prompts: true, lines: true });
  expect((await machine.call('repos', {})).repositories).toMatchObject([{ workspace: 'acme' }]);
  const { messages } = await machine.call('sent', { cached: true });
  expect(messages.map(({ text }) => text)).toEqual(['delivered', 'still waiting']);
  expect(await machine.call('health', {})).toMatchObject({
    paused: false,
    workspaces: [{ name: 'acme', member: 'ana' }],
    problems: [],
  });
});

test.for(STORES)("0.2's state joins 0.2's data in %s, and shares what it shared", async (kind) => {
  const rig = new Rig(await useLocation(kind));
  await restore(rig.location, pathOf('0.2/backup.json'), rig.now());
  const { url } = await rig.start();
  // As after any restart, so that the relay does not wait for the one that made the backup.
  rig.jump(TIMING.offlineAfter);
  const world = useWorld();
  const machine = world.machine('bo');
  const repo = machine.clone(world.origin());
  repo.git('remote', 'set-url', 'origin', 'https://git.example.com/acme/api.git');
  writeState('0.2/state.json', machine.home, url);
  const status = await machine.status(repo);
  status.members.sort((a, b) => a.name.localeCompare(b.name));
  expect(status).toMatchObject({
    relay: 'connected',
    repository: { name: 'acme/api', workspace: 'acme' },
    sharing: { prompts: true },
    members: [
      { name: 'ana', admin: true, machines: [{ name: 'laptop', version: '0.2.0' }] },
      { name: 'bo', own: true },
    ],
  });
  const { messages } = await machine.call('sent', { cached: true });
  expect(messages.map(({ text }) => text)).toEqual(['still waiting']);
  expect((await machine.call('health', {})).problems).toEqual([]);
});
