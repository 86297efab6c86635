/** A conflict is cleared only where git would no longer stop. */

import { expect, it } from 'vitest';
import { AUTH, changed, check, hears, outsider, push } from '../support/forecast.js';
import { settle, useLocalPair } from '../support/in-process.js';

const COMMIT = 'git commit -qam Work';
const PUSH = 'git push -q origin work';
const DELETE = 'git switch -q main && git branch -D work';

/** Both edit one line, bo on the branch `work`, and ana hears of it. */
async function collide({ ana, bo }, { before = 'true', after = 'true' } = {}) {
  await bo.session.shell(`git switch -qc work && ${before}`);
  await ana.session.shell('git switch -qc mine');
  ana.repo.git('fetch', '-q');
  await bo.session.edit(AUTH, changed({ 10: 'bo' }));
  await bo.session.shell(after);
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  await settle(bo, ana);
  expect(await hears(ana)).toContain('CONFLICT');
}

async function expectNoAllClearUntilFetch(ana, stands = true) {
  expect(await hears(ana)).toMatch(/^STANDS .*fetch/m);
  const before = await check(ana);
  expect(before.ok).toBe(false);
  expect(before.problems.map(({ fix }) => fix).join()).toContain('Fetch all branches');
  ana.repo.git('fetch', '-q');
  const after = await check(ana);
  expect(after.problems).toEqual([]);
  expect(after.findings.map(({ kind }) => kind)).toEqual(stands ? ['conflict'] : []);
  expect(after.ok).toBe(!stands);
}

it.each([
  ['committed, pushed and deleted in one go', {}, `${COMMIT} && ${PUSH} && ${DELETE}`, true],
  ['pushed and deleted', { after: COMMIT }, `${PUSH} && ${DELETE}`, true],
  ['deleted without a push', { after: COMMIT }, DELETE, false],
  ['pushed and reset in one go', { after: COMMIT }, `${PUSH} && git reset -q --hard @~`, true],
  [
    'fetched only at an older commit',
    { before: `touch first && git add -A && ${COMMIT} && ${PUSH}` },
    `${COMMIT} && ${PUSH} && ${DELETE}`,
    true,
  ],
])('takes a fetch to clear a conflict with a branch that is %s', async (_, steps, end, stands) => {
  const pair = await useLocalPair();
  const { ana, bo } = pair;
  await collide(pair, steps);
  await bo.session.shell(end);
  await settle(bo, ana);
  await expectNoAllClearUntilFetch(ana, stands);
});

it.each(['main', 'another branch of that machine'])(
  'still takes a fetch once a second conflict in the file, with %s, is settled',
  async (other) => {
    const pair = await useLocalPair();
    const { ana, bo, world, origin } = pair;
    await collide(pair);
    const second = bo.repo.worktree('second');
    if (other === 'main') {
      push(outsider(world, origin), 'main', { [AUTH]: changed({ 50: 'other' }) });
      for (const { repo } of [ana, bo]) repo.git('fetch', '-q');
    } else {
      second.write(AUTH, changed({ 50: 'other' }));
    }
    await ana.session.edit(AUTH, changed({ 10: 'ana', 50: 'ana' }));
    await settle(bo, ana);
    expect(await hears(ana)).toContain('CONFLICT');
    await bo.session.shell(`${COMMIT} && ${PUSH} && ${DELETE}`);
    await settle(bo, ana);
    await ana.session.edit(AUTH, changed({ 10: 'ana' }));
    second.git('checkout', '-q', '.');
    await settle(bo, ana);
    await expectNoAllClearUntilFetch(ana);
  },
);

it('takes no fetch to clear a conflict with an edit that is undone', async () => {
  const pair = await useLocalPair();
  const { ana, bo } = pair;
  await collide(pair);
  await bo.session.shell('git checkout -q .');
  await settle(bo, ana);
  expect(await hears(ana)).toContain('CLEARED');
  expect(await check(ana)).toMatchObject({ ok: true, problems: [] });
});

it('takes no fetch to clear a conflict that has gone along to a new branch', async () => {
  const pair = await useLocalPair();
  const { ana, bo } = pair;
  await collide(pair);
  await bo.session.shell('git switch -qc next');
  await bo.session.edit(AUTH, changed({ 50: 'bo' }));
  await settle(bo, ana);
  expect(await check(ana)).toMatchObject({ ok: true, problems: [] });
});

it('takes a fetch where a pushed commit is undone, and its change then stashed', async () => {
  const pair = await useLocalPair();
  const { ana, bo } = pair;
  await collide(pair, { after: `${COMMIT} && ${PUSH}` });
  for (const command of ['git reset -q @~', 'git stash -q']) {
    await bo.session.shell(command);
    await settle(bo, ana);
  }
  await expectNoAllClearUntilFetch(ana);
});

it.each([
  ['a fetch of main alone', 'true', 'git fetch -q origin main'],
  ['a new branch', 'true', 'git switch -qc next'],
  ['a stash', 'git stash -q', 'git stash pop -q'],
])('still takes a fetch after %s', async (_, before, after) => {
  const pair = await useLocalPair();
  const { ana, bo } = pair;
  await collide(pair, { after: COMMIT });
  await ana.session.shell(before);
  await ana.machine.call('report', { cwd: ana.repo.root });
  await bo.session.shell(`${PUSH} && ${DELETE}`);
  await settle(bo, ana);
  await ana.session.shell(after);
  await expectNoAllClearUntilFetch(ana);
});

it('does not count a fetch that failed, nor forget the wait in a restart', async () => {
  const pair = await useLocalPair();
  const { ana, bo } = pair;
  await collide(pair, { after: COMMIT });
  await bo.session.shell(`${PUSH} && ${DELETE}`);
  await settle(bo, ana);
  await ana.session.shell('! git fetch -q ./nowhere 2>&1');
  await ana.machine.restart();
  await settle(bo, ana);
  await expectNoAllClearUntilFetch(ana);
});

it('does not clear a conflict with work that lands while the daemon is stopped', async () => {
  const pair = await useLocalPair();
  const { ana, bo } = pair;
  await collide(pair);
  await ana.machine.service.stop();
  await bo.session.shell(`${COMMIT} && git push -q origin work:main`);
  await bo.session.hook('SessionEnd');
  await bo.machine.status(bo.repo);
  await ana.machine.restart();
  await settle(bo, ana);
  await expectNoAllClearUntilFetch(ana);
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
  await expectNoAllClearUntilFetch(ana);
});

it('does not clear a conflict with work of this clone that is pushed under another name', async () => {
  const { ana } = await useLocalPair();
  const other = await ana.machine.session(ana.repo.worktree('work'));
  await other.edit(AUTH, changed({ 10: 'other' }));
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  expect(await hears(ana)).toContain('CONFLICT');
  await other.shell(`${COMMIT} && git push -q origin work:fix && git reset -q --hard @~`);
  expect(await hears(ana)).toMatch(/^STANDS .*The conflict stands/m);
});

it("does not put down to a session's end what is undone after it", async () => {
  const { ana } = await useLocalPair();
  const work = ana.repo.worktree('work');
  const other = await ana.machine.session(work);
  await other.edit(AUTH, changed({ 10: 'other' }));
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  expect(await hears(ana)).toContain('CONFLICT');
  await other.end();
  expect(await hears(ana)).toContain('STANDS');
  work.git('checkout', '-q', '.');
  expect(await hears(ana)).toMatch(/^CLEARED .*(no longer holds it|reverted)/m);
});
