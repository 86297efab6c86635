import { expect, it, onTestFinished } from 'vitest';
import { useLocalWorld } from './support/in-process.js';
import { claim, claimsSeen, usePair, worker } from './support/pair.js';
import { Tap } from './support/tap.js';

const granted = (who, pattern) => async () => (await claim(who, pattern)).granted;

it('ends a claim with its session, with its killed agent, and at its time limit', async () => {
  const { ana, bo } = await usePair();
  const [killed, slow] = [await worker(ana.machine, ana.repo), await worker(ana.machine, ana.repo)];
  await claim(ana, 'ended');
  await claim(killed, 'killed');
  await claim(slow, 'kept');
  expect((await claim(bo, 'ended', 'killed')).conflicts).toHaveLength(2);

  const timed = ['claim', 'timed', '--ttl', '2s', '--session', slow.session.id];
  expect((await ana.machine.runi(timed, ana.repo.root)).code).toBe(0);
  await ana.session.end();
  killed.session.process.kill('SIGKILL');

  for (const pattern of ['ended', 'killed', 'timed']) {
    await expect.poll(granted(bo, `${pattern}/a.ts`)).toBe(true);
  }
  await expect
    .poll(() => claimsSeen(slow))
    .toEqual(['ended/a.ts', 'kept', 'killed/a.ts', 'timed/a.ts']);
});

it('keeps a claim through a killed relay, also while its owner cannot send it again', async () => {
  const { world, origin, relay, ana } = await usePair();
  await claim(ana, 'src/*/foo.ts');
  await relay.kill();
  await ana.machine.killDaemon();
  await relay.start();

  const { machine, repo } = await world.member('cy', relay.invite('cy'), origin);
  expect(await claim(await worker(machine, repo), 'src/bar/*.ts')).toMatchObject({
    granted: false,
    decidedBy: 'relay',
    conflicts: [{ member: 'ana', witness: 'src/bar/foo.ts' }],
  });
});

it('settles claims made during a partition on reconnect, and tells the loser once', async () => {
  const local = useLocalWorld();
  const relay = await local.relay();
  const ana = await local.worker('ana', await relay.invite('ana'));
  const tap = await Tap.open(relay.url);
  onTestFinished(() => tap.close());
  const cy = await local.worker('cy', await relay.invite('cy', tap.url));
  await claim(ana, 'docs');
  await expect.poll(() => claimsSeen(cy)).toEqual(['docs']);

  tap.cut();
  await expect.poll(async () => (await cy.machine.status(cy.repo)).relay).toBe('offline');
  expect(await claim(cy, 'docs/a.md')).toMatchObject({ granted: false, decidedBy: 'offline' });
  expect(await claim(cy, 'src/bar/*.ts', 'lib')).toMatchObject({
    granted: true,
    decidedBy: 'offline',
  });
  expect(await claim(cy, 'test')).toMatchObject({ granted: true, decidedBy: 'offline' });
  expect(await claim(ana, 'src/*/foo.ts')).toMatchObject({ granted: true, decidedBy: 'relay' });

  tap.heal();
  for (const reader of [cy, ana]) {
    await expect.poll(() => claimsSeen(reader)).toEqual(['docs', 'src/*/foo.ts', 'test']);
  }
  expect(await cy.session.prompt()).toMatch(/CLAIM LOST.*src\/bar\/\*\.ts.*ana.*src\/bar\/foo\.ts/);
  expect(await cy.session.prompt()).toBe('');
  expect(await ana.session.prompt()).toMatch(/^Runi: 1 notice.*\nCLAIM WANTED.*cy/);
  expect(await ana.session.prompt()).toBe('');
});
