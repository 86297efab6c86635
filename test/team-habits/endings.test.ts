/** A conflict is cleared only where git would no longer stop. */

import { expect, it } from 'vitest';
import { AUTH, changed, check, hears } from '../support/forecast.js';
import { settle, useLocalPair } from '../support/in-process.js';

it.each([
  ['pushed and deleted', 'git commit -qam Work && git push -q origin work', false],
  ['committed, and later pushed and deleted', 'git push -q origin work', true],
])(
  'does not clear a conflict with a branch that is %s in one go',
  async (_, script, isCommitted) => {
    const { ana, bo } = await useLocalPair();
    await bo.session.shell('git switch -qc work');
    await bo.session.edit(AUTH, changed({ 10: 'bo' }));
    if (isCommitted) bo.repo.commit();
    await ana.session.edit(AUTH, changed({ 10: 'ana' }));
    await settle(ana, bo);
    expect(await hears(ana)).toContain('CONFLICT');
    await bo.session.shell(`${script} && git switch -q main && git branch -D work`);
    await settle(bo, ana);
    expect(await hears(ana)).toMatch(/^STANDS .*fetch/m);
  },
);

it('does not clear a conflict with work that lands while the daemon is stopped', async () => {
  const { ana, bo } = await useLocalPair();
  await bo.session.shell('git switch -qc work');
  await bo.session.edit(AUTH, changed({ 10: 'bo' }));
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  await settle(bo, ana);
  expect(await hears(ana)).toContain('CONFLICT');
  await ana.machine.service.stop();
  await bo.session.shell('git commit -qam Work && git push -q origin work:main');
  await bo.session.hook('SessionEnd');
  await bo.machine.status(bo.repo);
  await ana.machine.restart();
  await settle(bo, ana);
  expect(await hears(ana)).toMatch(/^STANDS .*fetch/m);
});

it('does not clear a conflict with a branch of which only an older commit is fetched', async () => {
  const { ana, bo } = await useLocalPair();
  await bo.session.shell('git switch -qc work');
  await bo.session.edit('first.txt', 'bo');
  await bo.session.shell('git add -A && git commit -qm First && git push -q origin work');
  await ana.session.shell('git fetch -q');
  await bo.session.edit(AUTH, changed({ 10: 'bo' }));
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  await settle(bo, ana);
  expect(await hears(ana)).toContain('CONFLICT');
  await bo.session.shell(
    'git commit -qam Work && git push -q origin work && git switch -q main && git branch -D work',
  );
  await settle(bo, ana);
  expect(await hears(ana)).toMatch(/^STANDS .*fetch/m);
});

it('does not clear a conflict on a shared branch with a commit that goes back to what main has', async () => {
  const { ana, bo } = await useLocalPair();
  await bo.session.shell('git switch -qc work');
  await bo.session.edit(AUTH, changed({ 10: 'first' }));
  await bo.session.shell('git commit -qam First && git push -q origin work');
  await ana.session.shell('git fetch -q && git switch -q work');
  await bo.session.edit(AUTH, changed({ 10: 'bo' }));
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  await settle(bo, ana);
  expect(await hears(ana)).toContain('CONFLICT');
  await ana.session.edit(AUTH, changed({}));
  await ana.session.shell('git commit -qam Back');
  await settle(bo, ana);
  expect((await check(ana)).ok).toBe(false);
  expect(await hears(ana)).not.toContain('CLEARED');
  await bo.session.edit(AUTH, changed({ 10: 'first' }));
  await settle(bo, ana);
  expect(await hears(ana)).toContain('CLEARED');
});

it('does not clear a conflict with a pushed commit that is reset only in its clone', async () => {
  const { ana, bo } = await useLocalPair();
  await bo.session.edit(AUTH, changed({ 10: 'bo' }));
  await bo.session.shell('git commit -qam Work && git push -q origin HEAD:work');
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  await settle(bo, ana);
  expect(await hears(ana)).toContain('CONFLICT');
  await bo.session.shell('git reset -q --hard HEAD~');
  await settle(bo, ana);
  expect(await hears(ana)).toMatch(/^STANDS .*fetch/m);
});

it('does not clear a conflict with work that lands as its worktree is removed', async () => {
  const { ana, bo } = await useLocalPair();
  const work = bo.repo.worktree('work');
  const session = await bo.machine.session(work);
  await session.edit(AUTH, changed({ 10: 'bo' }));
  work.commit();
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  await settle(ana, bo);
  expect(await hears(ana)).toContain('CONFLICT');
  await bo.session.end();
  bo.repo.git('worktree', 'remove', work.root);
  bo.repo.git('push', '-q', 'origin', 'work:main');
  bo.repo.git('branch', '-qD', 'work');
  await settle(bo, ana);
  expect(await hears(ana)).toMatch(/^STANDS .*fetch/m);
});
