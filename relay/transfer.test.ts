import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { DAY } from '../shared/timing.js';
import { changed, draft, holder } from '../test/support/relay/frames.js';
import { Rig, STORES, useLocation, useTeam } from '../test/support/relay/rig.js';
import { useWorld } from '../test/support/use-world.js';
import { backUp, migrate, restore } from './transfer.js';

async function busyTeam(kind) {
  const team = await useTeam(kind);
  const { rig, ana } = team;
  await ana.daemon.request({ op: 'claim', claims: [draft('c', 'src')] });
  await ana.daemon.request({ op: 'send', message: { id: 'm', to: { member: 'bo' }, text: 'héj' } });
  ana.daemon.publish(changed(holder('u', ['left'], { state: 'unmerged' })));
  await ana.daemon.sync();
  for (const { relay, kill } of [...rig.relays]) {
    await relay.drain();
    await kill();
  }
  return team;
}

async function expectIntact(location, { ana, bo }) {
  const rig = new Rig(location);
  await rig.start();
  const daemon = await rig.connect(bo.token);
  expect([...daemon.claims.keys()]).toEqual(['c']);
  expect(daemon.sees(ana.id).paths).toEqual(['left']);
  expect((await daemon.next('message')).message.text).toBe('héj');
}

describe.each(STORES)('data in %s', (source) => {
  it.each(STORES)('migrates to %s, and again without harm', async (target) => {
    const team = await busyTeam(source);
    const to = await useLocation(target);
    expect(await migrate(team.rig.location, to)).toBe(1);
    expect(await migrate(team.rig.location, to)).toBe(1);
    await expectIntact(to, team);
    await expect(migrate(team.rig.location, to)).rejects.toThrow(
      /already has the workspace "acme"/,
    );
  });

  it.each([0, 30])(
    'is restored after %i days with each machine in doubt, until it is back',
    async (days) => {
      const { rig, ana, bo } = await busyTeam(source);
      const file = join(useWorld().root, 'backup.json');
      await backUp(rig.location, file);
      const restored = new Rig(await useLocation(source));
      restored.jump(days * DAY);
      await restore(restored.location, file, restored.now() - 1);
      // A restore can be repeated.
      await restore(restored.location, file, restored.now());
      await restored.start();
      const daemon = await restored.connect(bo.token);
      const lastOfAna = () =>
        daemon.frames.findLast(({ type, machine }) => type === 'presence' && machine === ana.id);
      expect(lastOfAna()).toMatchObject({ incomplete: true });
      await restored.connect(ana.token);
      await expect.poll(() => lastOfAna().incomplete).toBeUndefined();
    },
  );

  it('is restored with no doubt of a machine that had long been away', async () => {
    const { rig, ana, bo } = await busyTeam(source);
    rig.jump(30 * DAY);
    const { relay } = await rig.start();
    await rig.connect(bo.token);
    await relay.drain();
    const file = join(useWorld().root, 'backup.json');
    await backUp(rig.location, file);
    const restored = new Rig(await useLocation(source));
    restored.jump(30 * DAY);
    await restore(restored.location, file, restored.now());
    await restored.start();
    const { frames } = await restored.connect(bo.token);
    expect(frames.filter(({ machine }) => machine === ana.id)).toEqual([]);
  });

  it('is restored from a private file, even one that an editor has saved', async () => {
    const team = await busyTeam(source);
    const file = join(useWorld().root, 'backup.json');
    await backUp(team.rig.location, file);
    expect(statSync(file).mode & 0o777).toBe(0o600);
    const pretty = JSON.stringify(JSON.parse(readFileSync(file, 'utf8')), null, 2);
    writeFileSync(file, `\ufeff${pretty.replaceAll('\n', '\r\n')}`);
    const to = await useLocation(source);
    await restore(to, file, Date.now());
    await expectIntact(to, team);
  });
});

it.each([
  [(text) => text.slice(0, -20), /Cannot restore .*JSON/],
  [() => '{}', /not a relay's backup/],
  [(text) => text.replace('Backup":1', 'Backup":2'), /in format 2/],
  [(text) => text.replace('"admin":true', '"admin":"yes"'), /"members\/ana" is damaged/],
  [(text) => text.replace('claims/', 'constructor/'), /is damaged/],
])('restores nothing from bad backup %#', async (damage, cause) => {
  const file = join(useWorld().root, 'backup.json');
  await backUp((await busyTeam('SQLite')).rig.location, file);
  writeFileSync(file, damage(readFileSync(file, 'utf8')));
  const to = await useLocation('SQLite');
  await expect(restore(to, file, Date.now())).rejects.toThrow(cause);
  expect(existsSync(to.data)).toBe(false);
});
