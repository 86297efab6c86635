import { expect, it } from 'vitest';
import { useLocalPair } from './support/in-process.js';
import { expectOverlaps } from './support/pair.js';
import { numberedLines } from './support/world.js';

const changed = (lines) => numberedLines(100, lines);
const HEADER = 'header\n'.repeat(10);
const [AUTH, DB, ROUTES] = ['src/auth.ts', 'src/db.ts', 'src/routes.ts'];

it('maps lines across bases, also on the side that has not fetched the newer one', async () => {
  const { world, origin, ana, bo } = await useLocalPair();
  const upstream = world.machine('cy').clone(origin);
  upstream.write(AUTH, HEADER + changed({}));
  upstream.write(DB, HEADER + changed({}));
  upstream.write(ROUTES, changed({ 20: 'main' }));
  upstream.commit();
  upstream.git('push', '-q');
  bo.repo.git('pull', '-q');

  await ana.session.edit(AUTH, changed({ 50: 'ana' }));
  await bo.session.edit(AUTH, HEADER + changed({ 50: 'bo' }));
  await ana.session.edit(DB, changed({ 50: 'ana' }));
  await bo.session.edit(DB, HEADER + changed({ 40: 'bo' }));
  await ana.session.edit(ROUTES, changed({ 21: 'ana' }));
  await bo.session.edit(ROUTES, changed({ 20: 'main', 90: 'bo' }));

  await expectOverlaps(bo, {
    [AUTH]: { kind: 'conflict', lines: [[60, 60]] },
    [DB]: { kind: 'apart', lines: [[50, 50]] },
    [ROUTES]: { kind: 'conflict', reason: 'rebase-first' },
  });
  await expectOverlaps(ana, {
    [AUTH]: { kind: 'conflict', lines: [[50, 50]] },
    [DB]: { kind: 'apart' },
    [ROUTES]: { kind: 'conflict', reason: 'rebase-first', lines: [[21, 21]] },
  });
  expect(ana.repo.git('rev-parse', 'origin/main')).toBe(ana.repo.git('rev-parse', 'HEAD'));
  expect(await ana.session.prompt()).toContain('should sync first');

  await bo.machine.call('share', { lines: false });
  const unknown = { kind: 'same-file' };
  await expectOverlaps(ana, { [AUTH]: unknown, [DB]: unknown, [ROUTES]: unknown });
});

it('grades commits and uncommitted edits as one change', async () => {
  const { ana, bo } = await useLocalPair();
  for (const [{ repo, session }, name, line] of [
    [ana, 'ana', 10],
    [bo, 'bo', 90],
  ]) {
    repo.git('switch', '-q', '-c', name);
    await session.edit(AUTH, changed({ [line]: name }));
    await session.shell('git commit -am Edit');
  }
  await expectOverlaps(ana, { [AUTH]: { kind: 'apart' } });
  await bo.session.edit(AUTH, changed({ 11: 'bo', 90: 'bo' }));
  await expectOverlaps(ana, { [AUTH]: { kind: 'conflict', lines: [[10, 10]] } });
});
