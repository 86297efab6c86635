/** Work goes on, on a branch that has been merged. */

import { describe, expect, it } from 'vitest';
import { syncIn } from '../support/actions.js';
import { useBranchAndMain } from '../support/answers.js';
import { AUTH, changed, check, push, squashMerge } from '../support/forecast.js';
import { mendDirty, reasonsOf, toldOf } from './lost-work.js';

describe('a branch whose commit is on main', () => {
  async function useLanded(land: (server, commit: string) => void) {
    const scene = await useBranchAndMain();
    const { ana, repo, server } = scene;
    await ana.session.edit(AUTH, changed({ 10: 'first' }));
    repo.commit('First');
    repo.git('push', '-q', 'origin', 'mine');
    land(server, repo.git('rev-parse', 'HEAD'));
    repo.git('fetch', '-q');
    expect(await reasonsOf(ana)).toEqual([]);
    await ana.session.edit('later.txt', 'later');
    repo.commit('Later');
    return scene;
  }

  it('by a squash is finished, and its later commits are carried over', async () => {
    const { ana, repo } = await useLanded((server) => squashMerge(server, 'mine'));
    const { command } = await toldOf(ana, 'finished-branch', 'is finished');
    mendDirty(ana, command);
    expect(repo.git('log', '--format=%s %D', 'origin/main..')).toBe('Later HEAD -> mine-2');
    expect(await reasonsOf(ana)).toEqual([]);
  });

  it('by a squash is carried over to a name that is free', async () => {
    const { ana, repo } = await useLanded((server) => squashMerge(server, 'mine'));
    repo.git('branch', 'mine-2', 'main');
    mendDirty(ana, (await toldOf(ana, 'finished-branch', 'is finished')).command);
    expect(repo.git('log', '--format=%s %D', 'origin/main..')).toBe('Later HEAD -> mine-3');
  });

  it.each([
    ['merge', 'true'],
    ['rebase', 'git push -q origin :mine'],
  ])(
    'by a squash keeps what a later commit takes back, through a sync by %s',
    async (how, then) => {
      const { ana, repo, server } = await useBranchAndMain();
      await ana.session.edit(AUTH, changed({ 10: 'first', 50: 'debug' }));
      await ana.session.edit('debug.txt', 'debug');
      await ana.session.shell('git add -A && git commit -qm First && git push -q origin mine');
      squashMerge(server, 'mine');
      await ana.session.edit(AUTH, changed({ 10: 'first' }));
      await ana.session.shell(`git fetch -q; git rm -q debug.txt; git commit -qam Tidy; ${then}`);
      await toldOf(ana, 'finished-branch', 'is finished');

      const notes = [expect.stringContaining('landed by a squash')];
      expect(await syncIn(ana)).toMatchObject({ result: 'synced', how, notes });
      expect(repo.read(AUTH)).toBe(changed({ 10: 'first' }));
      expect(repo.git('ls-files', 'debug.txt')).toBe('');
      expect(await reasonsOf(ana)).toEqual([]);
    },
  );

  it('by a squash is finished, also where it had merged main', async () => {
    const { ana, repo, server, land } = await useBranchAndMain();
    await ana.session.edit(AUTH, changed({ 10: 'first' }));
    repo.commit('First');
    land((main) => main.write('other.txt', 'other'));
    await ana.session.shell('git merge -q --no-edit origin/main && git push -q origin mine');
    squashMerge(server, 'mine');
    await ana.session.shell(
      'git fetch -q; echo later >later.txt; git add -A; git commit -qm Later',
    );
    await toldOf(ana, 'finished-branch', 'MISPLACED "later.txt"');
  });

  it('by a squash of a branch that it has merged is not finished', async () => {
    const { ana, repo, server } = await useBranchAndMain();
    await ana.session.edit(AUTH, changed({ 10: 'mine' }));
    await ana.session.shell('git commit -qam Mine');
    push(server, 'lower', { [AUTH]: changed({ 50: 'lower' }) });
    await ana.session.shell('git fetch -q && git merge -q --no-edit origin/lower');
    server.git('switch', '-q', 'main');
    squashMerge(server, 'lower');
    repo.git('fetch', '-q');
    expect(await reasonsOf(ana)).toEqual([]);
  });

  it('by a squash of a branch that it has merged is not finished for a new checkout either', async () => {
    const { ana, repo, server } = await useBranchAndMain();
    push(server, 'lower', { [AUTH]: changed({ 50: 'lower' }) });
    push(server, 'upper', { [AUTH]: changed({ 10: 'upper' }) });
    server.git('merge', '-q', '--no-edit', 'lower');
    server.git('push', '-q', 'origin', 'upper');
    server.git('switch', '-q', 'main');
    squashMerge(server, 'lower');
    repo.git('fetch', '-q');
    repo.git('switch', '-q', 'upper');
    expect(await reasonsOf(ana)).toEqual([]);
  });

  it.each([
    ['lower', []],
    ['upper', ['finished-branch']],
  ])('by a squash, checked out anew, where that commit was pushed as %s', async (name, reasons) => {
    const { ana, repo, server } = await useBranchAndMain();
    push(server, name, { [AUTH]: changed({ 50: 'lower' }) });
    repo.git('fetch', '-q');
    server.git('switch', '-qC', 'upper');
    server.write('later.txt', 'later');
    server.commit();
    server.git('push', '-q', 'origin', 'upper');
    server.git('switch', '-q', 'main');
    server.git('merge', '-q', '--squash', 'upper~');
    server.commit('Squash');
    server.git('push', '-q');
    repo.git('fetch', '-q');
    repo.git('switch', '-q', 'upper');
    expect(await reasonsOf(ana)).toEqual(reasons);
  });

  it('by a squash is open again once that is reverted, until the revert is', async () => {
    const { ana, repo, server, land } = await useBranchAndMain();
    await ana.session.edit(AUTH, changed({ 10: 'first' }));
    await ana.session.edit('new.txt', 'new');
    await ana.session.shell('git add -A && git commit -qm First && git push -q origin mine');
    squashMerge(server, 'mine');
    land((main) => main.write(AUTH, changed({ 10: 'first', 90: 'other' })));
    const other = { ...ana, repo: repo.worktree('other') };
    other.repo.git('reset', '-q', '--hard', 'origin/main');
    const revert = (commit: string) => {
      land((main) => main.git('revert', '--no-commit', commit));
      other.repo.git('reset', '-q', '--hard', 'origin/main');
      other.repo.write(AUTH, changed({ 10: 'second', 90: 'other' }));
    };

    revert('HEAD~');
    expect((await check(other)).findings).toMatchObject([{ kind: 'conflict', branch: 'mine' }]);
    revert('HEAD');
    expect(await check(other)).toMatchObject({ ok: true, findings: [] });
  });

  it('by a squash is open once that is reverted, though its version had landed before', async () => {
    const { ana, repo, server, land } = await useBranchAndMain();
    await ana.session.edit(AUTH, changed({ 10: 'first' }));
    await ana.session.shell('git commit -qam First && git push -q origin mine');
    land((main) => main.write(AUTH, changed({ 10: 'first' })));
    land((main) => {
      main.write(AUTH, changed({}));
      main.write('other.txt', 'other');
    });
    squashMerge(server, 'mine');
    land((main) => main.git('revert', '--no-commit', 'HEAD'));
    const other = { ...ana, repo: repo.worktree('other') };
    other.repo.git('reset', '-q', '--hard', 'origin/main');
    other.repo.write(AUTH, changed({ 10: 'second' }));
    expect((await check(other)).findings).toMatchObject([{ kind: 'conflict', branch: 'mine' }]);
  });

  it('by a squash is not finished once that is reverted, after other edits of its file', async () => {
    const { ana } = await useLanded((server) => {
      squashMerge(server, 'mine');
      server.write(AUTH, changed({ 10: 'first', 90: 'other' }));
      server.commit('Other');
      server.git('revert', '--no-edit', 'HEAD~');
      server.git('push', '-q');
    });
    expect(await reasonsOf(ana)).toEqual([]);
  });

  it('by a cherry-pick is still open', async () => {
    const { ana } = await useLanded((server, commit) => {
      server.git('fetch', '-q');
      server.git('cherry-pick', '-x', commit);
      server.git('push', '-q');
    });
    expect(await reasonsOf(ana)).toEqual([]);
  });
});

it('a sync leaves out the merged branch whose name is used again', async () => {
  const { ana, repo, server, land } = await useBranchAndMain();
  await ana.session.edit(AUTH, changed({ 10: 'first', 50: 'debug' }));
  await ana.session.shell('git commit -qam First && git push -qu origin mine');
  server.git('fetch', '-q');
  server.git('switch', '-q', 'mine');
  server.write(AUTH, changed({ 10: 'reviewed', 50: 'debug' }));
  server.commit();
  server.git('push', '-q');
  server.git('switch', '-q', 'main');
  squashMerge(server, 'mine');
  land((main) => main.write(AUTH, changed({ 10: 'reviewed' })));
  await ana.session.shell('git reset -q --hard origin/main');
  await ana.session.edit('new.txt', 'new');
  repo.commit('New');
  expect(await syncIn(ana)).toMatchObject({ result: 'up-to-date', onto: 'main' });
  expect(repo.read(AUTH)).toBe(changed({ 10: 'reviewed' }));
});
