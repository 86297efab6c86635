/** What version 0.1.0 sent and stored, recorded from two of its daemons and its relay. */
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { renderRestore } from '../cli/render/restore.js';
import { decode } from '../relay/core/decode.js';
import { restore } from '../relay/transfer.js';
import { readFrame } from '../shared/read-frame.js';
import { DAY } from '../shared/timing.js';
import { Rig, STORES, useLocation } from './support/relay/rig.js';
import { WireDaemon } from './support/relay/wire-daemon.js';
import { Tap } from './support/tap.js';
import { useWorld } from './support/use-world.js';

const pathOf = (name) => join(import.meta.dirname, 'fixtures/released', name);
const read = (name) => readFileSync(pathOf(name), 'utf8');
const crossings = read('frames.jsonl')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));
const framesTo = (side) => crossings.filter(({ to }) => to === side).map(({ frame }) => frame);

test('every released frame is read whole', () => {
  for (const frame of framesTo('daemon')) expect(readFrame(JSON.stringify(frame))).toEqual(frame);
  for (const { boot: _unread, ...frame } of framesTo('relay')) {
    expect(decode(JSON.stringify({ ...frame, boot: 'any' }))).toEqual(frame);
  }
  expect(new Set(crossings.map(({ frame }) => frame.type)).size).toBeGreaterThan(12);
});

describe.each(STORES)('the released backup in %s', (kind) => {
  test("has its members and work, and an unattributed invite goes with an admin's removal", async () => {
    const rig = new Rig(await useLocation(kind));
    const restored = await restore(rig.location, pathOf('backup.json'));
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

test('a daemon starts from the released state files, with nothing damaged or lost', async () => {
  const machine = useWorld().machine('ana');
  const absentRelay = await Tap.open('');
  onTestFinished(() => absentRelay.close());
  absentRelay.cut();
  const state = read('state.json').replaceAll('wss://relay.example.com', absentRelay.url);
  const files = JSON.parse(state.replaceAll('/home/ana', machine.home));
  for (const [name, content] of Object.entries(files)) {
    const path = join(machine.home, '.runi/state', name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, JSON.stringify(content));
  }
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
