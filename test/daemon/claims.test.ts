import { mkdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { settle, useLocalPair, useLocalWorld } from '../support/in-process.js';
import { claim, claimsSeen } from '../support/pair.js';
import { numberedLines } from '../support/world.js';

test('unreadable rules hold claims back and are told, and destroy nothing', async () => {
  const { ana, bo } = await useLocalPair();
  await claim(ana, 'src/api/**');
  await ana.session.edit('src/auth.ts', numberedLines(100, { 40: 'ana' }));
  await bo.session.edit('src/auth.ts', numberedLines(100, { 40: 'bo' }));
  await settle(ana, bo);
  expect(await ana.session.prompt()).toContain('CONFLICT');

  mkdirSync(ana.repo.path('.runi-ignore'));
  await settle(ana, bo);
  await expect.poll(() => claimsSeen(bo)).toEqual([]);
  const blind = await ana.session.prompt();
  expect(blind).toMatch(/BLIND: Runi cannot see.*\.runi-ignore cannot be read/);
  expect(blind).not.toContain('CLEARED');
  expect(await ana.session.prompt()).toBe('');

  rmSync(ana.repo.path('.runi-ignore'), { recursive: true });
  await settle(ana, bo);
  await expect.poll(() => claimsSeen(bo)).toEqual(['src/api/**']);
  const back = await ana.session.prompt();
  expect(back).toContain('IN SIGHT');
  expect(back).not.toMatch(/CONFLICT|CLEARED/);
});

test('claims go along into a workspace, where a rival refuses them, and out of it again', async () => {
  const local = useLocalWorld();
  const relay = await local.relay();
  const ana = await local.worker('ana', await relay.invite('ana'));
  const bo = await local.worker('bo');
  await claim(ana, 'src/db/**');
  await claim(bo, 'src/api/**');
  await claim(bo, 'src/db/pool.ts');

  await bo.machine.call('join', { link: await relay.invite('bo') });
  await settle(bo, ana);
  expect(await claimsSeen(ana)).toEqual(['src/api/**', 'src/db/**']);
  expect(await bo.session.prompt()).toContain('CLAIM LOST "src/db/pool.ts"');

  await bo.machine.call('leave', {});
  expect(await claimsSeen(bo)).toEqual(['src/api/**']);
});
