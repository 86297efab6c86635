/** Committed work counts for as long as its branch does, whatever becomes of its worktree. */
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { inspect } from '../../daemon/inspect.js';
import { homeOf } from '../../shared/node/home.js';
import { syncIn } from '../support/actions.js';
import {
  AUTH,
  changed,
  check,
  checkSays,
  hears,
  outsider,
  squashMerge,
} from '../support/forecast.js';
import { settle, useLocalPair, useLocalWorktrees } from '../support/in-process.js';

/** The branch `second` conflicts with the third worktree, whose session has been told. */
async function useFinishedBranch() {
  const { machine, first, second } = await useLocalWorktrees();
  const repo = first.repo.worktree('third');
  const third = { machine, repo, session: await machine.session(repo) };
  await second.session.edit(AUTH, changed({ 10: 'second' }));
  await third.session.edit(AUTH, changed({ 10: 'third' }));
  expect(await hears(third)).toContain('CONFLICT');
  await second.session.shell('git commit -qam Second');
  await second.session.end();
  expect(await hears(third)).toContain('STANDS');
  const remove = () => first.repo.git('worktree', 'remove', second.repo.root);
  const collisions = async () => (await check(third)).findings.map(({ branch }) => branch);
  return { machine, main: first.repo, second, third, remove, collisions };
}

test('a branch of your own that is checked out nowhere is said to end by its deletion', async () => {
  const { third, remove } = await useFinishedBranch();
  const advice = async () => (await check(third)).findings[0].advice;
  expect(await advice()).not.toContain('given up');
  remove();
  await expect.poll(advice).toContain('given up');
});

/** Ana has pushed `first`, without an upstream, and a reviewer has changed its line. */
async function useReviewedBranch() {
  const { ana, world, origin } = await useLocalPair();
  await ana.session.edit(AUTH, changed({ 10: 'first' }));
  await ana.session.shell('git switch -qc first && git commit -qam It && git push -q origin HEAD');
  const server = outsider(world, origin);
  server.git('switch', '-q', 'first');
  server.write(AUTH, changed({ 10: 'reviewed' }));
  server.commit();
  server.git('push', '-q');
  server.git('switch', '-q', 'main');
  const merge = () => squashMerge(server, 'first');
  const remove = () => server.git('push', '-q', 'origin', ':first');
  /** What new work on that line collides with, by a check and by the plan. */
  const standing = async () => {
    await ana.session.shell('git switch -q main && git pull -q --prune && git switch -qc next');
    await ana.session.edit(AUTH, changed({ 10: 'next' }));
    const found = (await check(ana)).findings.map(({ branch }) => branch);
    const { order } = await ana.machine.call('plan', { cwd: ana.repo.root });
    expect(order.map(({ branch }) => branch).sort()).toEqual([...found, 'next']);
    return found;
  };
  return { ana, server, merge, remove, standing };
}

test.each([
  ['is over once it is merged and deleted', ['merge', 'remove'], []],
  ['is over once its pushed copy has landed', ['merge'], []],
  ['stands when it is deleted, while main lacks its files', ['remove'], ['first']],
])('a branch that a reviewer changed %s', async (_, steps, expected) => {
  const scene = await useReviewedBranch();
  for (const step of steps) scene[step]();
  expect(await scene.standing()).toEqual(expected);
});

test('a deleted branch stands with a commit that was never pushed', async () => {
  const { ana, merge, remove, standing } = await useReviewedBranch();
  await ana.session.shell('git branch -qu origin/first');
  await ana.session.edit(AUTH, changed({ 10: 'later' }));
  await ana.session.shell('git commit -qam Later');
  merge();
  remove();
  expect(await standing()).toEqual(['first']);
});

test('a branch that is deleted unmerged stands, though main has changed its file elsewhere', async () => {
  const { server, remove, standing } = await useReviewedBranch();
  server.write(AUTH, changed({ 90: 'main' }));
  server.commit();
  server.git('push', '-q');
  remove();
  expect(await standing()).toEqual(['first']);
});

test.each([
  [AUTH, changed({ 10: 'late' })],
  ['late.txt', 'late'],
])('a commit to %s that was pushed after the merge outlasts the deletion', async (path, text) => {
  const { ana, world, origin } = await useLocalPair();
  const server = outsider(world, origin);
  await ana.session.edit(AUTH, changed({ 10: 'first' }));
  await ana.session.shell('git switch -qc first && git commit -qam It && git push -qu origin HEAD');
  squashMerge(server, 'first');
  await ana.session.edit(path, text);
  await ana.session.shell('git add -A && git commit -qm Late && git push -q && git switch -q main');
  server.git('push', '-q', 'origin', ':first');
  await ana.session.shell('git pull -q --prune');
  const { order } = await ana.machine.call('plan', { cwd: ana.repo.root });
  expect(order).toMatchObject([{ branch: 'first' }]);
});

test('a merged and deleted branch that is still checked out concerns only its own worktree', async () => {
  const { ana, merge, remove } = await useReviewedBranch();
  merge();
  remove();
  await ana.session.shell('git fetch -q --prune');
  expect((await check(ana)).findings).toMatchObject([{ reason: 'already-landed' }]);
  expect((await ana.machine.call('plan', { cwd: ana.repo.root })).order).toEqual([]);
});

test('a branch stands when its folder is deleted without git', async () => {
  const { machine, second, third, collisions } = await useFinishedBranch();
  rmSync(second.repo.root, { recursive: true });
  const watched = async () => (await machine.call('health', {})).watchers.length;
  await expect.poll(watched).toBe(2);
  expect(await collisions()).toEqual(['second']);
  expect(await hears(third)).not.toContain('CLEARED');
});

test('a branch stands when its worktree is removed while no daemon runs', async () => {
  const { machine, third, remove, collisions } = await useFinishedBranch();
  await machine.restart({ meanwhile: remove });
  expect(await hears(third)).not.toContain('CLEARED');
  expect(await collisions()).toEqual(['second']);
});

test.each([false, true])(
  'a branch keeps the rules that only its removed worktree had (stopped: %s)',
  async (isStopped) => {
    const { ana } = await useLocalPair();
    const { machine } = ana;
    const linked = ana.repo.worktree('linked');
    linked.write('.runi-ignore', 'advisory.md\n');
    for (const path of ['advisory.md', 'fix.txt']) linked.write(path, 'x\n');
    linked.git('add', 'advisory.md', 'fix.txt');
    linked.git('commit', '-qm', 'Fix');
    await machine.status(linked);
    const meanwhile = () => ana.repo.git('worktree', 'remove', '--force', linked.root);
    await (isStopped ? machine.restart({ meanwhile }) : meanwhile());
    for (const next of [() => machine.restart(), () => {}]) {
      await check(ana);
      const sent = JSON.stringify(await machine.call('preview', {}));
      expect(sent).toContain('fix.txt');
      expect(sent).not.toContain('advisory');
      await next();
    }
  },
);

test.each([false, true])(
  'a branch stands when it is renamed as its worktree goes (stopped: %s)',
  async (isStopped) => {
    const { machine, main, third, remove, collisions } = await useFinishedBranch();
    const meanwhile = () => {
      main.git('branch', '-m', 'second', 'fix/renamed');
      remove();
    };
    await (isStopped ? machine.restart({ meanwhile }) : meanwhile());
    expect(await collisions()).toEqual(['fix/renamed']);
    expect(await hears(third)).not.toContain('CLEARED');
  },
);

test('a branch counts again when its merge is undone', async () => {
  const { main, remove, collisions } = await useFinishedBranch();
  main.git('merge', '-q', '--no-ff', '-m', 'Merge', 'second');
  remove();
  expect(await collisions()).toEqual(['main']);
  main.git('reset', '-q', '--hard', 'origin/main');
  expect(await collisions()).toEqual(['second']);
});

test('a loan follows a lender that is renamed, changed and then left', async () => {
  const { first, second } = await useLocalWorktrees();
  first.repo.git('switch', '-qc', 'first');
  await second.session.edit(AUTH, changed({ 10: 'second' }));
  await first.session.edit(AUTH, changed({ 50: 'first' }));
  expect(await syncIn(first, { onto: 'second' })).toMatchObject({ result: 'synced' });
  await second.session.shell('git commit -qam Second && git branch -m renamed');
  expect(await check(first)).toMatchObject({ borrowed: { branch: 'renamed' } });
  await second.session.shell('echo more >more.txt && git add . && git commit -qm More');
  await second.session.end();
  first.repo.git('worktree', 'remove', second.repo.root);
  expect(await check(first)).toMatchObject({ borrowed: { branch: 'renamed' } });
  expect(await syncIn(first)).toMatchObject({ result: 'synced', onto: 'renamed' });
  expect(first.repo.read(AUTH)).toBe(changed({ 10: 'second', 50: 'first' }));
});

test("one of two holders' revert is told, and not as an all-clear", async () => {
  const { machine, first, second } = await useLocalWorktrees();
  const repo = first.repo.worktree('third');
  const third = { machine, repo, session: await machine.session(repo) };
  const all = [first, second, third];
  for (const [place, { session }] of all.entries())
    await session.edit(AUTH, changed({ 10: `${place}` }));
  for (const one of all) expect(await hears(one)).toContain('CONFLICT');
  await first.session.shell(`git checkout ${AUTH}`);
  expect(await hears(second)).toMatch(/CLEARED.*reverted the change. Another finding on that file/);
  expect((await hears(first)).match(/^CLEARED/gm)).toHaveLength(1);
});

test('a known conflict fails a check after a restart during an outage', async () => {
  const { relay, ana, bo } = await useLocalPair();
  await ana.session.edit(AUTH, changed({ 10: 'ana' }));
  await bo.session.edit(AUTH, changed({ 10: 'bo' }));
  await settle(ana, bo);
  expect(await hears(bo)).toContain('CONFLICT');
  await relay.stop();
  await bo.machine.restart();
  expect(await check(bo)).toMatchObject({ ok: false, relay: 'offline' });
  expect(await checkSays(bo)).toContain('when it was last seen');
  expect(await hears(bo)).not.toContain('CLEARED');
  await bo.machine.call('accept', { cwd: bo.repo.root, path: AUTH });
  expect(await check(bo)).toMatchObject({ ok: true });
});

test('an accept does not pass to a new branch of the same name', async () => {
  const { machine, main, third, remove } = await useFinishedBranch();
  await machine.call('accept', { cwd: third.repo.root, path: AUTH });
  remove();
  main.git('branch', '-qD', 'second');
  expect(await check(third)).toMatchObject({ ok: true, findings: [] });
  await machine.call('report', { cwd: main.root });
  main.worktree('second').write(AUTH, changed({ 10: 'another task' }));
  expect(await check(third)).toMatchObject({ ok: false });
});

test('commits count on a branch that has been gone back to from a stopped sync', async () => {
  const { machine, first, second } = await useLocalWorktrees();
  const repo = first.repo.worktree('third');
  repo.write('src/db.ts', changed({ 10: 'third' }));
  for (const one of [first, second]) {
    one.repo.write(AUTH, changed({ 10: one.repo.root }));
    one.repo.commit();
  }
  expect(await syncIn(second, { action: 'edit' })).toMatchObject({ editing: true });
  second.repo.git('checkout', '-qf', 'second');
  second.repo.write('src/db.ts', changed({ 10: 'second' }));
  second.repo.commit();
  expect((await check({ machine, repo })).findings).toMatchObject([
    { path: 'src/db.ts', kind: 'conflict', branch: 'second' },
  ]);
});

test('a branch that has landed and gone on conflicts with the one that was stacked on it', async () => {
  const { machine, first, second } = await useLocalWorktrees();
  second.repo.write(AUTH, changed({ 10: 'lower' }));
  second.repo.commit('Lower');
  const upper = first.repo.worktree('upper');
  upper.git('merge', '-q', 'second');
  upper.write('src/db.ts', changed({ 20: 'upper' }));
  upper.commit('Upper');
  first.repo.git('merge', '--squash', 'second');
  first.repo.commit('Squashed');
  first.repo.git('push', '-q');
  second.repo.git('rebase', '-q', 'origin/main');
  second.repo.write('src/db.ts', changed({ 20: 'later' }));
  second.repo.commit('Later');
  expect(await check({ machine, repo: second.repo })).toMatchObject({
    ok: false,
    findings: [{ path: 'src/db.ts', kind: 'conflict', blocking: true }],
  });
});

test("a loan that has landed does not pass to other work under its lender's name", async () => {
  const { machine, first, second } = await useLocalWorktrees();
  const repo = first.repo.worktree('borrower');
  second.repo.write(AUTH, changed({ 10: 'lent' }));
  second.repo.commit('Lent');
  repo.write('own.txt', 'own');
  repo.commit('Own');
  expect(await syncIn({ machine, repo }, { onto: 'second' })).toMatchObject({ result: 'synced' });
  first.repo.git('merge', '--squash', 'second');
  first.repo.commit('Squashed');
  second.repo.git('reset', '-q', '--hard', 'main');
  second.repo.write('unrelated.txt', 'unrelated');
  second.repo.commit('Unrelated');
  expect(await syncIn({ machine, repo })).toMatchObject({ result: 'synced', onto: 'main' });
  expect(repo.git('diff', '--name-only', 'main')).toBe('own.txt');
});

test('a branch has landed where it is squashed into a file that main has renamed', async () => {
  const { main, third, remove, collisions } = await useFinishedBranch();
  remove();
  main.git('mv', AUTH, 'src/login.ts');
  main.commit();
  main.git('merge', '--squash', 'second');
  main.commit();
  third.repo.git('reset', '-q', '--hard', 'main');
  await third.session.edit('src/login.ts', changed({ 10: 'later' }));
  expect(await collisions()).toEqual([]);
  const { order } = await third.machine.call('plan', { cwd: third.repo.root });
  expect(order.map(({ branch }) => branch)).toEqual(['third']);
});

test("doctor names a left branch's ignore rule for as long as it applies", async () => {
  const { ana, world, origin } = await useLocalPair();
  const { machine, repo, session } = ana;
  const server = outsider(world, origin);
  const isHidden = async () => {
    await check(ana);
    await machine.restart();
    return (await inspect(homeOf(machine.home), repo.root, 'notes.md')).ignored.length > 0;
  };
  await session.shell('git switch -qc rule && echo notes.md >.runi-ignore && git add -A');
  await session.shell('git commit -qm Rule && git push -q origin rule && git switch -q main');
  expect(await isHidden()).toBe(true);
  squashMerge(server, 'rule');
  server.write('.runi-ignore', 'other.md\n');
  server.commit();
  server.git('push', '-q');
  repo.git('pull', '-q');
  expect(await isHidden()).toBe(false);
});
