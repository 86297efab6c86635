import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Tap } from './support/tap.js';
import { numberedLines, World } from './support/world.js';

const changed = (text: string) => numberedLines(100, { 40: text });

/** Ana, through a tap, and Bo hold one line, and Ana started first. */
async function colliding(cleanUp: (action: () => unknown) => void, anasClockOff = 0) {
  const world = new World();
  cleanUp(() => world.close());
  const origin = world.origin();
  const relay = await world.relay();
  const tap = await Tap.open(relay.url);
  cleanUp(() => tap.close());
  const skew = join(world.root, 'skew.cjs');
  writeFileSync(skew, `const { now } = Date; Date.now = () => now() + ${anasClockOff};`);
  const env = anasClockOff ? { NODE_OPTIONS: `--require ${skew}` } : {};
  const ana = await world.member('ana', relay.invite('ana', { url: tap.url }), origin, env);
  const bo = await world.member('bo', relay.invite('bo'), origin);
  const a = await ana.machine.session(ana.repo);
  const b = await bo.machine.session(bo.repo);
  await a.edit('src/auth.ts', changed('ana'));
  await ana.machine.status(ana.repo);
  await b.edit('src/auth.ts', changed('bo'));
  await bo.machine.status(bo.repo);
  await ana.machine.status(ana.repo);
  const liveAtBo = async () =>
    (await bo.machine.status(bo.repo)).sessions.map(({ member }) => member).sort();
  return { relay, tap, ana, bo, a, b, liveAtBo };
}

test('a machine that reconnects beside its half-open socket is one machine, and stays', async ({
  onTestFinished,
}) => {
  const { tap, bo, a, liveAtBo } = await colliding(onTestFinished);
  const closeOldSocket = tap.leaveHalfOpen();
  await expect
    .poll(() => tap.crossings.filter(({ text }) => text.includes('"synced"')))
    .toHaveLength(2);
  closeOldSocket();
  await a.edit('src/db.ts', changed('ana'));
  const anasFiles = async () =>
    (await bo.machine.status(bo.repo)).sessions.find(({ member }) => member === 'ana')?.files;
  await expect.poll(anasFiles).toHaveLength(2);
  expect(await liveAtBo()).toEqual(['ana', 'bo']);
});

test.for([5, -5])(
  'a clock that is %i hours off has no effect',
  async (hours, { onTestFinished }) => {
    const { ana, bo, a, b } = await colliding(onTestFinished, hours * 3_600_000);
    expect(await b.prompt()).toMatch(/ana \(claude, "main"\) started first, last edit \d+s ago/);
    expect(await a.prompt()).toMatch(/bo \(claude, "main"\) started after you, last edit \d+s ago/);

    await a.shell('echo more >> src/db.ts');
    const cwd = ana.repo.root;
    await ana.machine.call('claim', {
      cwd,
      patterns: ['src/db.ts'],
      ttl: 60_000,
      caller: { session: a.id },
    });
    await ana.machine.status(ana.repo);
    const anas = (await bo.machine.status(bo.repo)).sessions.filter(
      ({ member }) => member === 'ana',
    );
    expect(anas).toMatchObject([{ files: [{ path: 'src/auth.ts' }, { path: 'src/db.ts' }] }]);
    const lasts = Date.parse(anas[0].claims[0].expiresAt) - Date.now();
    expect(lasts).toBeGreaterThan(0);
    expect(lasts).toBeLessThan(70_000);
  },
);

test('a removed member is told at once that the team is out of sight', async ({
  onTestFinished,
}) => {
  const { ana, bo, a, b } = await colliding(onTestFinished);
  await a.prompt();
  await b.prompt();
  await ana.machine.call('members', { remove: 'bo' });
  await expect.poll(() => b.prompt()).toContain('OFFLINE');
  expect((await bo.machine.status(bo.repo)).problems[0].message).toMatch(/revoked|token|removed/i);
  expect(await a.prompt()).toContain('STANDS "src/auth.ts": bo no longer holds it,');
});

test('a killed daemon comes back with what its sessions held and were told', async ({
  onTestFinished,
}) => {
  const { ana, bo, a, b, liveAtBo } = await colliding(onTestFinished);
  await expect.poll(() => b.prompt()).toContain('CONFLICT');
  await expect.poll(() => a.prompt()).toContain('CONFLICT');
  await ana.machine.killDaemonOnceSaved(a);
  await expect.poll(liveAtBo).toEqual(['bo']);
  expect(await b.prompt()).toBe('');
  expect((await ana.machine.status(ana.repo)).overlaps).toMatchObject([{ kind: 'conflict' }]);
  expect((await bo.machine.status(bo.repo)).overlaps).toMatchObject([{ kind: 'conflict' }]);
  expect(await a.prompt()).toBe('');
  expect(await b.prompt()).toBe('');
});
