/** Trials of pushed branches, and the verdicts that teammates get. */

import { describe, expect, it } from 'vitest';
import { tryMerge } from '../../actions/trial/try.js';
import { tryPlan } from '../../actions/trial/try-plan.js';
import { contextOf, syncIn, tryIn } from '../support/actions.js';
import { useBranchAndMain } from '../support/answers.js';
import { check, checkSays, hears, push } from '../support/forecast.js';
import { settle, useLocalPair } from '../support/in-process.js';
import { PROJECT, policyOf, RENAMED, run, useBreakingWorktrees } from './project.js';

describe('a pushed branch', () => {
  it('keeps its break when it is amended and pushed under another name', async () => {
    const { ana, repo, server } = await useBranchAndMain(PROJECT);
    push(server, 'theirs', { 'api.txt': RENAMED });
    repo.git('fetch', '-q');
    await ana.session.edit('uses/mine', 'old\n');
    expect((await tryIn(ana, { with: ['theirs'], run })).result).toBe('breaks');
    server.write('notes.txt', 'more\n');
    server.commit();
    server.git('push', '-q', 'origin', 'HEAD:again', ':theirs');
    repo.git('fetch', '-q', '--prune');
    await tryIn(ana, { run });
    expect(await checkSays(ana)).toContain('runi try --with again');
  });

  it('is tried and planned in place of an old copy that was only read', async () => {
    const { ana, repo, server } = await useBranchAndMain(PROJECT);
    push(server, 'theirs', { 'notes.txt': 'notes\n' });
    await ana.session.shell('git fetch -q && git switch -q theirs && git switch -q mine');
    server.write('api.txt', RENAMED);
    server.commit();
    server.git('push', '-q', 'origin', 'HEAD:theirs');
    repo.git('fetch', '-q');
    await ana.session.edit('uses/mine', 'old\n');
    expect((await tryIn(ana, { with: ['theirs'], run })).result).toBe('breaks');
    const { order } = await ana.machine.call('plan', { cwd: repo.root });
    expect(order.map(({ branch }) => branch).sort()).toEqual(['mine', 'theirs']);
  });
});

it('gives a teammate the verdict on their pushed branch, and never the output', async () => {
  const { ana, bo } = await useLocalPair(PROJECT);
  await bo.session.shell('git switch -qc feature');
  await bo.session.edit('uses/bo', 'old\n');
  await ana.session.edit('api.txt', RENAMED);
  await settle(bo, ana);
  expect(await tryIn(ana, { with: ['feature'], run })).toMatchObject({
    result: 'unknown',
    problems: [{ message: "bo's work is on their machine alone." }],
  });

  await bo.session.shell('git add -A && git commit -qm Use && git push -q origin feature');
  ana.repo.git('fetch', '-q');
  await settle(bo, ana);
  const unattended = await tryMerge(
    { ...contextOf(ana), isUnattended: true },
    { with: ['feature'], run },
  );
  expect(unattended).toMatchObject({
    result: 'unknown',
    problems: [{ message: expect.stringContaining("someone else's code") }],
  });
  expect(await tryIn(ana, { with: ['feature'], run })).toMatchObject({ result: 'breaks' });
  await settle(ana, bo);
  expect(await hears(bo)).toContain('BREAKS');
  expect((await check(bo)).ok).toBe(false);
  await bo.session.edit('a.md', 'unrelated\n');
  expect(await hears(bo)).toBe('');
  await bo.session.shell('git add -A && git commit -qm More');
  expect(await checkSays(bo)).toContain('to be tried again');
  expect(JSON.stringify(await ana.machine.call('preview', {}))).not.toContain('not in the API');
});

describe('a trial of only what is pushed', () => {
  const commitAndPush = 'git add -A && git commit -qm Some && git push -qu origin HEAD';

  it('does not clear a break with the rest of the work', async () => {
    const { first, second } = await useBreakingWorktrees();
    await second.session.shell(`mv uses/second later && ${commitAndPush}`);
    await second.session.shell('mv later uses/second && git add -A && git commit -qm Use');
    expect(await tryIn(first, { with: ['second'], run })).toMatchObject({ result: 'breaks' });
    const pushed = await tryIn(first, { with: ['origin/second'], run });
    expect(pushed).toMatchObject({ result: 'passes' });
    expect((await check(first)).findings).toMatchObject([{ reason: 'trial' }]);
  });

  it("does not clear a teammate's break with what they have not pushed", async () => {
    const { ana, bo } = await useLocalPair({ ...PROJECT, ...policyOf({ run }) });
    await ana.session.edit('api.txt', RENAMED);
    await ana.session.shell(`git switch -qc rename && ${commitAndPush}`);
    await bo.session.shell(`git switch -qc feature && touch some && ${commitAndPush}`);
    await bo.session.edit('uses/bo', 'old\n');
    for (const { repo } of [ana, bo]) repo.git('fetch', '-q');
    await settle(ana, bo, ana);
    expect(await tryIn(bo, { with: ['rename'], run })).toMatchObject({ result: 'breaks' });
    await settle(bo, ana);
    expect(await tryIn(ana, { with: ['feature'], run })).toMatchObject({ result: 'passes' });
    await settle(ana, bo);
    for (const worker of [ana, bo])
      expect((await check(worker)).findings).toMatchObject([{ reason: 'trial' }]);
  });

  it('is part of a plan, where its author has more on their disk', async () => {
    const { ana, bo } = await useLocalPair(PROJECT);
    await bo.session.edit('uses/bo', 'old\n');
    await bo.session.shell(`git switch -qc feature && ${commitAndPush} && touch notes.txt`);
    await ana.session.edit('api.txt', RENAMED);
    ana.repo.git('fetch', '-q');
    await settle(bo, ana);
    const { order, problems } = await tryPlan(contextOf(ana), { run });
    expect(order.map(({ clean }) => clean)).toEqual([true, false]);
    expect(problems).toMatchObject([{ message: expect.stringContaining('only what is pushed') }]);

    await bo.session.shell('echo new >uses/bo && git commit -qam Mend && git push -q');
    const other = ana.repo.worktree('other');
    other.write('other.txt', 'other\n');
    other.commit();
    ana.repo.git('fetch', '-q');
    await settle(bo, ana);
    expect(await checkSays(ana)).toContain('to be tried again');
    await tryPlan(contextOf(ana), { run });
    expect((await check(ana)).ok).toBe(true);
  });
});

describe('a mend that passes, and is thrown away', () => {
  const push = 'git add -A && git commit -qm Some && git push -qu origin HEAD';

  async function useMendedByTeammate() {
    const scene = await useLocalPair({ ...PROJECT, ...policyOf({ run }) });
    const { ana, bo } = scene;
    await ana.session.edit('api.txt', RENAMED);
    await ana.session.shell(`git switch -qc rename && ${push}`);
    await bo.session.edit('uses/bo', 'old\n');
    await bo.session.shell(`git switch -qc feature && ${push}`);
    for (const { repo } of [ana, bo]) repo.git('fetch', '-q');
    await settle(ana, bo, ana);
    expect(await tryIn(ana, { with: ['feature'], run })).toMatchObject({ result: 'breaks' });
    await bo.session.edit('uses/bo', 'kept\n');
    expect(await tryIn(bo, { with: ['rename'], run })).toMatchObject({ result: 'passes' });
    await settle(ana, bo, ana);
    expect((await check(ana)).findings).toEqual([]);
    return scene;
  }

  it("is not taken for a teammate's that has landed", async () => {
    const { ana, bo } = await useMendedByTeammate();
    await bo.session.shell(push);
    ana.repo.git('fetch', '-q');
    await settle(bo, ana);
    await expect.poll(() => checkSays(ana)).toContain('No conflicts');
    await bo.session.shell('git push -q origin HEAD:main :feature');
    await bo.session.end();
    ana.repo.git('fetch', '-q', '--prune');
    await settle(bo, ana);
    expect(await checkSays(ana)).not.toContain('to be tried again');
  });

  it("is not taken for a teammate's that is pushed, not fetched, and built upon", async () => {
    const { ana, bo } = await useMendedByTeammate();
    await bo.session.shell(`${push} && touch more && ${push}`);
    await settle(bo, ana, bo);
    for (const worker of [ana, bo]) expect(await checkSays(worker)).not.toMatch(/trial/);
  });

  it("leaves a teammate's break to be tried again after their next push", async () => {
    const { ana, bo } = await useMendedByTeammate();
    await bo.session.shell(`git checkout uses/bo && touch more && ${push}`);
    ana.repo.git('fetch', '-q');
    await settle(bo, ana);
    for (const worker of [ana, bo])
      await expect.poll(() => checkSays(worker)).toContain('to be tried again');
  });

  it("brings a teammate's break back", async () => {
    const { ana, bo } = await useMendedByTeammate();
    await bo.session.shell('git checkout uses/bo');
    await settle(bo, ana);
    for (const worker of [ana, bo])
      await expect
        .poll(async () => (await check(worker)).findings)
        .toMatchObject([{ reason: 'trial' }]);
  });

  async function useMended() {
    const scene = await useBreakingWorktrees();
    const { first, second } = scene;
    for (const { session } of [first, second])
      await session.shell('git add -A && git commit -qm It');
    expect(await tryIn(first, { with: ['second'], run })).toMatchObject({ result: 'breaks' });
    await first.session.shell('touch other && git add other && git commit -qm Other');
    await first.session.edit('api.txt', `old\n${RENAMED}`);
    expect(await tryIn(first, { with: ['second'], run })).toMatchObject({ result: 'passes' });
    await second.session.edit('more', 'unrelated\n');
    expect((await check(second)).ok).toBe(true);
    return scene;
  }

  it('leaves the break to be tried again, whatever else has changed', async () => {
    const { first, second } = await useMended();
    await first.session.shell('git checkout api.txt');
    expect(await checkSays(second)).toContain('to be tried again');
  });

  it('leaves the break to be tried again where the broken commit has landed', async () => {
    const { first, second } = await useMended();
    await first.session.shell('git push -q origin HEAD:main && git checkout api.txt');
    expect(await checkSays(second)).toContain('to be tried again');
  });

  it('leaves the break to be tried again where a commit lands that only the disk had undone', async () => {
    const { first, second } = await useBreakingWorktrees();
    await first.session.shell('git commit -qam Rename');
    expect(await tryIn(first, { with: ['second'], run })).toMatchObject({ result: 'breaks' });
    await first.session.edit('api.txt', PROJECT['api.txt']);
    await first.session.edit('more', 'more\n');
    expect(await tryIn(first, { with: ['second'], run })).toMatchObject({ result: 'passes' });
    await first.session.shell('git push -q origin HEAD:main');
    expect(await checkSays(second)).toContain('to be tried again');
  });

  it('leaves the break to be tried again after a sync', async () => {
    const { ana, land } = await useBranchAndMain(PROJECT);
    await ana.session.edit('uses/mine', 'old\n');
    land((main) => main.write('api.txt', RENAMED));
    expect(await tryIn(ana, { run })).toMatchObject({ result: 'breaks' });
    await ana.session.edit('uses/mine', 'kept\n');
    expect(await tryIn(ana, { run })).toMatchObject({ result: 'passes' });
    await ana.session.edit('uses/mine', 'old\n');
    expect((await check(ana)).findings).toMatchObject([{ reason: 'trial' }]);
    await syncIn(ana);
    expect(await checkSays(ana)).toContain('to be tried again');
  });
});

it("keeps a teammate's break once their side has landed, until a trial here passes", async () => {
  const { ana, bo } = await useLocalPair({ ...PROJECT, ...policyOf({ run }) });
  await bo.session.shell(
    'git switch -qc user && echo old >uses/bo && git add -A && git commit -qm Use && git push -qu origin user',
  );
  await ana.session.shell('git fetch -q && git switch -qc rename');
  await ana.session.edit('api.txt', RENAMED);
  await settle(bo, ana);
  expect(await tryIn(ana, { with: ['user'], run })).toMatchObject({ result: 'breaks' });
  await ana.session.shell('git commit -qam Rename && git push -q origin HEAD:main');
  bo.repo.git('fetch', '-q');
  await settle(ana, bo);
  await expect.poll(() => checkSays(bo)).toContain('In the worktree of user: runi try');
  expect((await check(bo)).ok).toBe(false);
  await bo.session.edit('uses/bo', 'new\nold\n');
  expect(await tryIn(bo, { run })).toMatchObject({ result: 'passes' });
  expect(await check(bo)).toMatchObject({ ok: true });
});

it.each(['--no-ff', '--squash'])(
  'blames no later work on a branch whose break has landed by merge %s',
  async (how) => {
    const { ana, bo } = await useLocalPair({ ...PROJECT, ...policyOf({ run }) });
    await ana.session.edit('api.txt', RENAMED);
    await ana.session.shell(
      'git switch -qc rename && git commit -qam It && git push -q origin HEAD',
    );
    await ana.session.edit('notes.md', 'more\n');
    await bo.session.shell('git fetch -q && git switch -qc user && echo old >uses/bo');
    await settle(ana, bo);
    expect(await tryIn(bo, { with: ['rename'], run })).toMatchObject({ result: 'breaks' });
    const main = bo.repo.worktree('landing');
    main.git('merge', '-q', '--no-commit', how, 'origin/rename');
    main.git('commit', '-qm', 'Land');
    main.git('push', '-q', 'origin', 'HEAD:main', ':rename');
    for (const { repo } of [ana, bo]) repo.git('fetch', '-q', '--prune');
    await settle(bo, ana, bo, ana);
    expect(await checkSays(bo)).toContain('In the worktree of user: runi try\n');
    expect(await checkSays(ana)).not.toContain('trial');
  },
);

it("runs no teammate's code unattended that the local main has merged", async () => {
  const { ana, repo, server } = await useBranchAndMain(PROJECT);
  server.git('switch', '-qc', 'theirs');
  server.write('notes.txt', 'notes\n');
  server.git('add', '-A');
  server.git('commit', '-qm', 'Notes', '--author', 'Bo <bo@elsewhere.example>');
  server.git('push', '-q', 'origin', 'theirs');
  repo.git('fetch', '-q', 'origin', 'theirs:main');
  await ana.session.edit('uses/mine', 'old\n');
  expect(await tryMerge({ ...contextOf(ana), isUnattended: true }, { run })).toMatchObject({
    result: 'unknown',
  });
  expect(await tryIn(ana, { run })).toMatchObject({
    result: 'passes',
    problems: [{ message: 'The trial has commits of "main" that are only in this clone.' }],
  });
});

it('says that a side lacks what is fetched of its branch', async () => {
  const { ana, repo, server } = await useBranchAndMain(PROJECT);
  await ana.session.shell('touch some && git add -A && git commit -qm Some');
  await ana.session.shell('git push -qu origin HEAD');
  server.git('pull', '-q', 'origin', 'mine');
  server.write('uses/theirs', 'missing\n');
  server.commit();
  server.git('push', '-q', 'origin', 'HEAD:mine');
  repo.git('fetch', '-q');
  await settle(ana);
  expect(await tryIn(ana, { run })).toMatchObject({
    result: 'passes',
    problems: [{ message: expect.stringContaining('"mine" that are fetched and not pulled') }],
  });
});
