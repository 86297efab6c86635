/** A break that a trial has found, from then until it is mended. */

import { existsSync, readFileSync, rmSync } from 'node:fs';
import { getPriority } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { tryPlan } from '../../actions/trial/try-plan.js';
import { renderPlan } from '../../cli/render/plan.js';
import { identifyProcess } from '../../shared/node/processes.js';
import { contextOf, stateOf, syncIn, tryIn } from '../support/actions.js';
import { useBranchAndMain } from '../support/answers.js';
import { check, checkSays, hears, outsider, push, squashMerge } from '../support/forecast.js';
import { BACKGROUND_PRIORITY, settle, useLocalWorktrees } from '../support/in-process.js';
import { PROJECT, policyOf, RENAMED, run, useBreakingWorktrees } from './project.js';

describe('a break between two worktrees', () => {
  it('is found with no trace left, told to both, and stands until a trial passes', async () => {
    const { machine, first, second } = await useBreakingWorktrees();
    expect(await checkSays(first)).toContain('git merges these; not built');
    const traces = () => [
      stateOf(first.repo),
      stateOf(second.repo),
      ...['for-each-ref', 'count-objects'].map((one) => first.repo.git(one)),
      first.repo.git('worktree', 'list'),
    ];
    const before = traces();

    const trial = await tryIn(first, { with: [second.session.id], run });
    expect(trial).toMatchObject({
      result: 'breaks',
      with: ['main', 'second'],
      against: 'second',
      cached: false,
      output: 'uses/second: not in the API',
    });
    expect(readFileSync(trial.log, 'utf8')).toContain('not in the API');
    expect(traces()).toEqual(before);
    expect(await tryIn(second, { with: ['first'], run })).toMatchObject({
      result: 'breaks',
      against: 'first',
      cached: true,
    });

    await machine.restart();
    for (const worker of [first, second]) {
      expect(await hears(worker)).toMatch(/BREAKS .*a trial of the merge fails/);
      expect(await check(worker)).toMatchObject({
        ok: false,
        findings: [{ kind: 'breaks', reason: 'trial', blocking: true }],
      });
    }
    const { order } = await machine.call('plan', { cwd: first.repo.root });
    expect(order.map(({ clean, tried }) => [clean, tried])).toEqual([
      [true, undefined],
      [false, 'breaks'],
    ]);

    await second.session.shell('git add -A && git commit -qm Same');
    expect((await check(first)).findings).toMatchObject([{ reason: 'trial' }]);

    await second.session.edit('uses/second', 'kept\n');
    for (const worker of [first, second]) {
      expect(await hears(worker)).not.toContain('CLEARED');
      expect(await check(worker)).toMatchObject({ ok: false, findings: [] });
      expect(await checkSays(worker)).toContain('to be tried again');
    }
    expect(await tryIn(first, { with: ['second'], run })).toMatchObject({ result: 'passes' });
    expect(await hears(second)).toContain('CLEARED');
    expect(await checkSays(first)).toContain(
      'With "main", "second" together: built and passed, by a command given with --run',
    );
  });

  it('is not cleared by another command, nor by the landing of one side', async () => {
    const { world, origin, first, second } = await useBreakingWorktrees();
    await tryIn(first, { with: ['second'], run });
    await tryIn(first, { with: ['second'], run: 'true' });
    expect((await check(second)).ok).toBe(false);
    await second.session.edit('README.md', 'more\n');
    await tryIn(first, { with: ['second'], run: 'true' });
    expect((await check(second)).built).toBeUndefined();
    expect(await checkSays(second)).toContain('with the same --run');

    await first.session.shell('git commit -qam Rename && git push -q origin first');
    squashMerge(outsider(world, origin), 'first');
    first.repo.git('fetch', '-q');
    expect(await checkSays(second)).toContain('to be tried again');
    expect(await tryIn(second, { run })).toMatchObject({ result: 'breaks', against: 'main' });
    expect(await check(second)).toMatchObject({
      findings: [{ reason: 'trial', against: 'integration' }],
      problems: [],
    });
  });

  it('is not cleared by a pass with a third side, and a plan tries it again by itself', async () => {
    const { first, second } = await useBreakingWorktrees();
    const third = first.repo.worktree('third');
    third.write('mends', '');
    third.commit();
    const run = 'test -e mends || sh build.sh';
    await tryIn(first, { with: ['second'], run });
    expect(await tryIn(first, { with: ['second', 'third'], run })).toMatchObject({
      result: 'passes',
    });
    expect(await check(first)).toMatchObject({ ok: false, findings: [{ reason: 'trial' }] });

    await second.session.edit('uses/second', 'kept\n');
    const { order } = await tryPlan(contextOf(first), { run });
    expect(order.map(({ clean, tried }) => [clean, tried])).toEqual(
      Array(3).fill([true, 'passes']),
    );
  });

  it('is cleared by a trial of the side that has borrowed the other', async () => {
    const { machine, first, second } = await useBreakingWorktrees();
    await tryIn(first, { with: ['second'], run });
    await syncIn(second, { onto: 'first' });
    await second.session.edit('uses/second', 'new\n');
    await tryIn(second, { run });
    expect(await check(second)).toMatchObject({ ok: true, problems: [] });

    await first.session.edit('api.txt', 'newer\nkept\n');
    const plan = renderPlan(await machine.call('plan', { cwd: first.repo.root })).join('\n');
    expect(plan).toMatch(/mend before it lands in main: .*\n.*that work has moved on/);
  });

  it('comes back with the files that broke', async () => {
    const { first, second } = await useBreakingWorktrees();
    await tryIn(first, { with: ['second'], run });
    await second.session.edit('uses/second', 'kept\n');
    await tryIn(first, { with: ['second'], run });
    expect(await check(second)).toMatchObject({ ok: true, problems: [] });
    await second.session.edit('uses/second', 'old\n');
    expect(await check(second)).toMatchObject({ ok: false, findings: [{ reason: 'trial' }] });
  });

  it.each(['switch -qc', 'branch -m'])('follows the work through git %s', async (command) => {
    const { first, second } = await useBreakingWorktrees();
    await tryIn(first, { with: ['second'], run });
    await second.session.shell(`git ${command} renamed`);
    expect(await check(second)).toMatchObject({ ok: false, findings: [{ reason: 'trial' }] });
    await second.session.edit('README.md', 'more\n');
    expect(await checkSays(second)).toContain('to be tried again');
  });

  it('stays with a renamed branch whose worktree is removed', async () => {
    const { first, second } = await useBreakingWorktrees();
    await tryIn(first, { with: ['second'], run });
    await second.session.shell('git add -A && git commit -qm Use && git branch -m renamed');
    await check(first);
    await first.session.shell(`git worktree remove ${second.repo.root}`);
    expect((await tryIn(first, { run })).result).toBe('passes');
    expect(await check(first)).toMatchObject({ ok: false, findings: [{ branch: 'renamed' }] });
  });

  it('is not taken back when a side goes on under a new branch', async () => {
    const { first, second } = await useBreakingWorktrees();
    await tryIn(first, { with: ['second'], run });
    expect(await hears(first)).toContain('BREAKS');
    await second.session.shell('git switch -qc next');
    await check(first);
    await second.session.edit('more.txt', 'more\n');
    expect(await hears(first)).not.toContain('CLEARED');
  });

  it('follows a commit that is pushed under another name', async () => {
    const { first, second } = await useBreakingWorktrees();
    second.repo.commit();
    await tryIn(first, { with: ['second'], run });
    second.repo.git('push', '-q', 'origin', 'second:feature');
    await second.session.end();
    first.repo.git('worktree', 'remove', second.repo.root);
    first.repo.git('branch', '-qD', 'second');
    await tryIn(first, { run });
    expect((await check(first)).findings).toMatchObject([{ kind: 'breaks', branch: 'feature' }]);
  });

  it.each(['--detach', '-c upper'])('passes to what has its commits: switch %s', async (how) => {
    const { first, second } = await useBreakingWorktrees();
    second.repo.commit();
    await tryIn(first, { with: ['second'], run });
    await second.session.shell(`git switch -q ${how}`);
    expect((await check(second)).ok).toBe(false);
    await second.session.edit('uses/second', 'kept\n');
    await second.session.shell('git commit -qam Mend');
    expect(await checkSays(second)).toContain('runi try --with first');
    await tryIn(second, { with: ['first'], run });
    expect((await check(second)).ok).toBe(true);
  });

  it('is found although both add a line to the changelog', async () => {
    const { first, second } = await useBreakingWorktrees({ 'CHANGELOG.md': '# Changes\n' });
    await first.session.edit('CHANGELOG.md', '# Changes\n- First\n');
    await second.session.edit('CHANGELOG.md', '# Changes\n- Second\n');
    expect((await tryIn(first, { with: ['second'], run })).result).toBe('breaks');
    await first.session.edit('CHANGELOG.md', '# News\n');
    await second.session.edit('CHANGELOG.md', '# History\n');
    expect((await tryIn(first, { with: ['second'], run })).result).toBe('conflicts');
  });

  it('is open again when a stashed side comes back on a newer base', async () => {
    const { first, second } = await useBreakingWorktrees();
    await tryIn(first, { with: ['second'], run });
    await first.session.shell('git stash -q');
    await tryIn(second, { run });
    await tryIn(second, { run: 'true' });
    expect((await check(second)).ok).toBe(true);
    await first.session.shell(
      'git commit -q --allow-empty -m Later && git push -q origin HEAD:main && git stash pop -q',
    );
    expect(await checkSays(second)).toContain('runi try --with');
    expect((await check(second)).ok).toBe(false);
  });

  it('is found in the background once a turn ends, with try auto', async () => {
    const { machine, first, second } = await useBreakingWorktrees(policyOf({ run }));
    first.repo.git('config', 'user.email', 'test@example.com');
    first.repo.git('config', 'user.name', 'Test');
    await machine.runi(['try', '--allow'], first.repo.root);
    await machine.call('config', { key: 'try', value: 'auto' });
    await first.session.hook('Stop');
    await expect.poll(() => hears(second), { interval: 300 }).toContain('BREAKS');

    await first.session.edit('api.txt', PROJECT['api.txt']);
    await first.session.hook('Stop');
    await expect.poll(() => hears(second), { interval: 300 }).toContain('CLEARED');
  });

  it('is no longer tried in the background once a side is edited', async () => {
    const { machine, first } = await useBreakingWorktrees(
      policyOf({ run: 'echo $$ >>"$HOME/pids"; sleep 60' }),
    );
    first.repo.git('config', 'user.email', 'test@example.com');
    first.repo.git('config', 'user.name', 'Test');
    await machine.runi(['try', '--allow'], first.repo.root);
    await machine.call('config', { key: 'try', value: 'auto' });
    await first.session.hook('Stop');
    const pid = () => Number.parseInt(readFileSync(join(machine.home, 'pids'), 'utf8'), 10);
    await expect.poll(() => identifyProcess(pid())).toBeDefined();
    expect(getPriority(pid())).toBe(BACKGROUND_PRIORITY);
    await first.session.edit('api.txt', 'newer\n');
    await expect.poll(() => identifyProcess(pid())).toBeUndefined();
  });
});

it('clears a break that is mended after the other side has landed here', async () => {
  const { first, second } = await useBreakingWorktrees();
  for (const { repo } of [first, second]) repo.commit();
  expect(await tryIn(second, { run, with: ['first'] })).toMatchObject({ result: 'breaks' });
  expect(await hears(second)).toContain('BREAKS');
  first.repo.git('push', '-q', 'origin', 'first:main');
  await settle(first, second);
  await second.session.edit('uses/second', 'new\n');
  expect(await syncIn(second, { try: true, run })).toMatchObject({ result: 'synced' });
  expect(await hears(second)).toMatch(/^CLEARED/m);
});

it('a sync whose trial passes ends a break with main, in one build', async () => {
  const { ana, land } = await useBranchAndMain(PROJECT);
  const builds = join(ana.machine.home, 'builds');
  const counted = `echo >>'${builds}'; ${run}`;
  await ana.session.edit('uses/mine', 'old\n');
  land((main) => main.write('api.txt', RENAMED));
  expect(await syncIn(ana, { try: true, run: counted })).toMatchObject({ result: 'refused' });
  await ana.session.edit('uses/mine', 'new\n');
  expect(await checkSays(ana)).toContain('to be tried again');

  rmSync(builds);
  expect(await syncIn(ana, { try: true, run: counted })).toMatchObject({ result: 'synced' });
  expect(await check(ana)).toMatchObject({ ok: true });
  expect(await checkSays(ana)).toContain('built and passed');
  expect(readFileSync(builds, 'utf8')).toBe('\n');
});

it('keeps a break with unpushed commits of main while the fetched main lacks them', async () => {
  const { origin, world, first, second } = await useLocalWorktrees(PROJECT);
  await first.session.edit('api.txt', RENAMED);
  first.repo.commit();
  await second.session.edit('uses/second', 'old\n');
  expect((await tryIn(second, { run })).result).toBe('breaks');
  push(outsider(world, origin), 'main', { 'other.txt': '' });
  await first.session.shell('git fetch -q');
  expect((await tryIn(second, { run })).result).toBe('passes');
  await first.session.shell('git pull -q --rebase && git push -q');
  expect(await checkSays(second)).toContain('to be tried again');
});

it("builds a lender's files that did not travel to the borrower", async () => {
  const { first, second } = await useLocalWorktrees({
    ...PROJECT,
    '.gitattributes': 'api.txt filter=same\n',
  });
  for (const side of ['clean', 'smudge']) first.repo.git('config', `filter.same.${side}`, 'cat');
  first.repo.git('switch', '-qc', 'first');
  await first.session.edit('api.txt', RENAMED);
  await first.session.edit('notes', 'travels\n');
  await syncIn(second, { onto: 'first' });
  await second.session.edit('uses/second', 'old\n');
  expect(await tryIn(second, { with: ['first'], run })).toMatchObject({ result: 'breaks' });
});

it('says that the files changed while it ran', async () => {
  const { first, world } = await useBreakingWorktrees();
  const running = join(world.root, 'running');
  const trial = tryIn(first, {
    run: `touch ${running}; while [ -e ${running} ]; do sleep 0.05; done`,
  });
  await expect.poll(() => existsSync(running), { timeout: 20_000 }).toBe(true);
  await first.session.edit('api.txt', 'later\n');
  rmSync(running);
  expect(await trial).toMatchObject({
    result: 'passes',
    problems: [{ message: expect.stringContaining('changed during the trial') }],
  });
});

it("does not say that a worktree's change is gone, where no session made it", async () => {
  const { machine, first, second } = await useLocalWorktrees(PROJECT);
  first.repo.git('switch', '-qc', 'first');
  first.repo.write('api.txt', RENAMED);
  second.repo.write('uses/second', 'old\n');
  await tryIn(first, { with: ['second'], run });
  expect(await hears(first)).toContain('BREAKS');
  second.repo.write('uses/second', 'kept\n');
  await tryIn(first, { with: ['second'], run });
  await machine.status(first.repo);
  expect(await hears(first)).toMatch(/CLEARED .*no longer collides/);
});

it("lets the project's own command outrank the name rules, and no other", async () => {
  const { machine, first, second } = await useLocalWorktrees({
    ...policyOf({ run: 'true' }),
    'a.ts': 'export function f() {}\nexport const k = 1;\n',
  });
  await first.session.edit('a.ts', 'export const k = 1;\n');
  await second.session.edit('b.ts', "import { f } from './a.js';\nf();\n");
  expect((await check(first)).findings).toMatchObject([{ kind: 'breaks', reason: 'removed' }]);
  await tryIn(first, { with: ['second'], run: 'echo linted' });
  expect((await check(first)).ok).toBe(false);
  await machine.runi(['try', '--allow'], first.repo.root);
  await tryIn(first, { with: ['second'] });
  expect(await check(first)).toMatchObject({ ok: true, findings: [] });
  expect(await checkSays(first)).toContain('together: built and passed. ');
  await second.session.edit('c.txt', 'more');
  expect((await check(first)).findings).toMatchObject([{ reason: 'removed' }]);
});
