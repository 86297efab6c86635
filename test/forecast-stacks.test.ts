/** Branches that share commits are compared from the newest of those. */

import { expect, it } from 'vitest';
import { AUTH, changed, check, checkSays, hears } from './support/forecast.js';
import { useLocalPair, useLocalWorktrees } from './support/in-process.js';
import { expectOverlaps } from './support/pair.js';

/** ana has pushed a commit to line 50 and a new file, and bo is on `branch`, which has it too. */
async function useStack(branch = 'refine') {
  const pair = await useLocalPair();
  const { ana, bo } = pair;
  await ana.session.shell('git switch -c login');
  await ana.session.edit(AUTH, changed({ 50: 'ana' }));
  await ana.session.edit('src/login.ts', changed({}));
  await ana.session.shell('git add -A && git commit -m Login && git push -u origin login');
  await bo.session.shell(`git fetch && git switch -c ${branch} origin/login`);
  return pair;
}

it.each(['refine', 'login'])('grades work on one pushed commit, with bo on %s', async (branch) => {
  const { ana, bo } = await useStack(branch);
  await bo.session.edit(AUTH, changed({ 50: 'reworked', 90: 'bo' }));
  await bo.session.edit('src/login.ts', changed({ 1: 'bo' }));
  await expect
    .poll(async () => (await ana.machine.status(ana.repo)).sessions.flatMap(({ files }) => files))
    .toHaveLength(4);
  expect(await check(ana)).toMatchObject({ ok: true, findings: [] });

  await ana.session.edit(AUTH, changed({ 10: 'ana', 50: 'ana' }));
  await ana.session.edit('src/login.ts', changed({ 99: 'ana' }));
  const apart = { kind: 'apart' };
  for (const reader of [ana, bo])
    await expectOverlaps(reader, { [AUTH]: apart, 'src/login.ts': apart });

  await ana.session.edit(AUTH, changed({ 50: 'ana', 90: 'ana' }));
  const conflict = { kind: 'conflict', lines: [[90, 90]] };
  for (const reader of [ana, bo])
    await expectOverlaps(reader, { [AUTH]: conflict, 'src/login.ts': apart });
});

it('sees that the upper branch deletes a file that the lower one added and still edits', async () => {
  const { ana, bo } = await useStack();
  await bo.session.shell('git rm src/login.ts');
  await ana.session.edit('src/login.ts', changed({ 1: 'ana' }));
  await expectOverlaps(ana, { 'src/login.ts': { reason: 'edit-against-delete' } });
});

it('is in doubt, and says so, where a teammate on the stack shares no lines', async () => {
  const { ana, bo } = await useStack();
  await bo.machine.call('share', { lines: false });
  await bo.session.edit(AUTH, changed({ 50: 'reworked' }));
  await expectOverlaps(ana, { [AUTH]: { kind: 'same-file' } });
  expect(JSON.stringify(await bo.machine.call('preview', {}))).not.toMatch(
    /lineage|sharedBases|baseDiffs/,
  );
  expect(await checkSays(ana)).toContain('cannot be compared');
});

it('clears on both sides once one has merged the other and settled the conflict', async () => {
  const { ana, bo } = await useLocalPair();
  for (const [{ session }, name] of [
    [ana, 'ana'],
    [bo, 'bo'],
  ]) {
    await session.edit(AUTH, changed({ 10: name }));
    await session.shell(`git switch -c ${name} && git commit -am Edit && git push origin ${name}`);
  }
  for (const reader of [ana, bo]) await expect.poll(() => hears(reader)).toContain('CONFLICT');
  await bo.session.shell('git fetch && git merge origin/ana');
  await bo.session.edit(AUTH, changed({ 10: 'both' }));
  await bo.session.shell('git commit -am Merge');
  for (const reader of [bo, ana]) {
    await expect.poll(() => hears(reader)).toContain('CLEARED');
    expect(await check(reader)).toMatchObject({ ok: true, findings: [] });
  }
});

it('passes a lower branch that squashes its commits, and tells the upper one to restack', async () => {
  const { ana, bo } = await useStack();
  await bo.session.edit(AUTH, changed({ 50: 'reworked' }));
  await bo.session.shell('git commit -am Rework');
  await ana.session.edit('README.md', '# login\n');
  await ana.session.shell('git commit -am Docs && git reset --soft main && git commit -m Squashed');

  await expect.poll(() => hears(bo)).toMatch(/CONFLICT "src\/auth.ts".*you must restack/);
  expect((await check(bo)).ok).toBe(false);
  expect((await check(ana)).ok).toBe(true);
  expect(await hears(ana)).toBe('');

  ana.repo.git('push', '-q', '--force');
  await bo.session.shell('git fetch && git rebase --onto origin/login HEAD~');
  await expect.poll(() => check(bo)).toMatchObject({ ok: true, findings: [] });
});

it('plans a rewritten branch before the two that build on its old commit', async () => {
  const { machine, first } = await useLocalWorktrees();
  const { repo } = first;
  for (const name of ['lower', 'middle', 'upper']) {
    repo.git('switch', '-qc', name);
    repo.write(AUTH, changed({ 10: name }));
    repo.commit(name);
  }
  repo.git('switch', '-q', 'lower');
  repo.git('commit', '-q', '--amend', '-m', 'Reworded');
  const { order } = await machine.call('plan', { cwd: repo.root });
  expect(order.map(({ branch, clean }) => [branch, clean])).toEqual([
    ['lower', true],
    ['middle', false],
    ['upper', false],
  ]);
});
