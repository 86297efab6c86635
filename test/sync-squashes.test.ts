/** After a squash merge or a rebase-merge, a sync brings back nothing that either side has taken out, and loses nothing. */

import { rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { syncIn } from './support/actions.js';
import { useBranchAndMain } from './support/answers.js';
import { AUTH, changed, squashMerge } from './support/forecast.js';

const FEATURE = { 10: 'feature', 50: 'debug' };

async function useSquashed() {
  const scene = await useBranchAndMain();
  const { repo, server } = scene;
  const commit = (lines: Record<number, string>, others: Record<string, string> = {}) => {
    for (const [path, text] of Object.entries({ [AUTH]: changed(lines), ...others }))
      repo.write(path, text);
    repo.commit(`Work on ${Object.values(lines)}`);
  };
  const squash = () => {
    repo.git('push', '-qf', 'origin', 'HEAD:mine');
    squashMerge(server, 'mine');
    repo.git('fetch', '-q');
  };
  commit(FEATURE, { 'debug.txt': 'debug\n' });
  squash();
  const files = () => [repo.read(AUTH), repo.git('ls-files', '*.txt')];
  return { ...scene, commit, squash, files };
}

describe.each(['merge', 'rebase'] as const)('by a %s', (how) => {
  it('keeps what a branch on top of the squashed one takes out', async () => {
    const { ana, repo, commit, files } = await useSquashed();
    repo.git('switch', '-qc', 'upper');
    rmSync(repo.path('debug.txt'));
    commit({ 10: 'feature' });
    expect(await syncIn(ana, { how })).toMatchObject({ result: 'synced' });
    expect(files()).toEqual([changed({ 10: 'feature' }), '']);
  });

  it('keeps what is taken out once both branches of a stack are squashed', async () => {
    const { ana, repo, squash, files } = await useSquashed();
    repo.write('upper.txt', 'upper');
    repo.commit('Upper');
    squash();
    rmSync(repo.path('upper.txt'));
    repo.commit('Not upper');
    expect(await syncIn(ana, { how })).toMatchObject({ result: 'synced' });
    expect(files()).toEqual([changed(FEATURE), 'debug.txt']);
  });

  it('keeps what the third branch of a stack takes out, where the second changed lines of the first', async () => {
    const { ana, repo, commit, squash, files } = await useSquashed();
    const second = { ...FEATURE, 10: 'second' };
    commit(second, { 'shim.txt': 'shim\n' });
    repo.git('branch', 'third');
    await syncIn(ana, { how });
    squash();
    repo.git('switch', '-q', 'third');
    rmSync(repo.path('shim.txt'));
    repo.commit('No shim');
    expect(await syncIn(ana, { how })).toMatchObject({ result: 'synced' });
    expect(files()).toEqual([changed(second), 'debug.txt']);
  });

  it('keeps a commit that takes out all that the lowest of two squashed branches added', async () => {
    const { ana, repo, server } = await useBranchAndMain();
    for (const name of ['shim', 'other']) {
      repo.write(`${name}.txt`, `${name}\n`);
      repo.commit(name);
      repo.git('push', '-q', 'origin', `HEAD:refs/heads/${name}`);
      squashMerge(server, name);
    }
    rmSync(repo.path('shim.txt'));
    repo.commit('No shim');
    repo.git('fetch', '-q');
    expect(await syncIn(ana, { how })).toMatchObject({ result: 'synced' });
    expect(repo.git('ls-files', '*.txt')).toBe('other.txt');
  });

  it('keeps a change that a larger commit of main had too, and that main has taken out', async () => {
    const { ana, repo, land } = await useBranchAndMain();
    repo.write(AUTH, changed({ 10: 'fix' }));
    repo.commit('Fix');
    land((main) => main.write(AUTH, changed({ 10: 'fix', 90: 'more' })));
    land((main) => main.write(AUTH, changed({ 90: 'more' })));
    expect(await syncIn(ana, { how })).toMatchObject({ result: 'synced', notes: [] });
    expect(repo.read(AUTH)).toBe(changed({ 10: 'fix', 90: 'more' }));
  });

  it('follows where main takes out a part', async () => {
    const { ana, land, commit, files } = await useSquashed();
    land((main) => {
      main.write(AUTH, changed({ 10: 'feature' }));
      rmSync(main.path('debug.txt'));
    });
    commit({ ...FEATURE, 90: 'later' });
    expect(await syncIn(ana, { how })).toMatchObject({ result: 'synced' });
    expect(files()).toEqual([changed({ 10: 'feature', 90: 'later' }), '']);
  });

  it('keeps all that main has reverted, also after a later edit there', async () => {
    const { ana, land, commit, files } = await useSquashed();
    land((main) => main.git('revert', '--no-commit', 'HEAD'));
    land((main) => main.write('debug.txt', 'debug\n'));
    commit({ ...FEATURE, 90: 'later' });
    expect(await syncIn(ana, { how })).toMatchObject({ result: 'synced' });
    expect(files()).toEqual([changed({ ...FEATURE, 90: 'later' }), 'debug.txt']);
  });
});

describe.each(['fast-forward', 'merge commit'])('after a rebase and a %s on the server', (way) => {
  async function useRebased() {
    const scene = await useBranchAndMain();
    const { repo, server, land } = scene;
    repo.write(AUTH, changed({ 10: 'draft', 50: 'debug' }));
    repo.write('notes.txt', 'notes');
    repo.commit('Draft');
    repo.write(AUTH, changed(FEATURE));
    rmSync(repo.path('notes.txt'));
    repo.commit('Review');
    repo.git('push', '-q', 'origin', 'mine');
    land((main) => main.write('other.txt', 'other'));
    server.git('fetch', '-q');
    server.git('switch', '-qc', 'rebased', 'origin/mine');
    server.git('rebase', '-q', 'main');
    server.git('switch', '-q', 'main');
    server.git('merge', '-q', way === 'fast-forward' ? '--ff-only' : '--no-ff', 'rebased');
    server.git('push', '-q');
    repo.git('fetch', '-q');
    return scene;
  }

  it.each(['merge', 'rebase'] as const)('a %s keeps what both take out later', async (how) => {
    const { ana, repo, land } = await useRebased();
    land((main) => main.write(AUTH, changed({ 10: 'better', 50: 'debug' })));
    repo.write(AUTH, changed({ 10: 'feature' }));
    repo.commit('No debugging');
    expect(await syncIn(ana, { how })).toMatchObject({ result: 'synced' });
    expect(repo.read(AUTH)).toBe(changed({ 10: 'better' }));
  });

  it('a sync keeps all that main has reverted', async () => {
    const { ana, repo, land } = await useRebased();
    land((main) => main.write(AUTH, changed({})));
    expect(await syncIn(ana)).toMatchObject({ result: 'synced' });
    expect(repo.read(AUTH)).toBe(changed(FEATURE));
  });
});

it('keeps what is taken out after a second squash of one branch', async () => {
  const { ana, commit, squash, files } = await useSquashed();
  commit({ ...FEATURE, 70: 'second', 90: 'trace' });
  expect(await syncIn(ana)).toMatchObject({ how: 'merge' });
  squash();
  commit({ ...FEATURE, 70: 'second' });
  expect(await syncIn(ana)).toMatchObject({ result: 'synced' });
  expect(files()).toEqual([changed({ ...FEATURE, 70: 'second' }), 'debug.txt']);
});

it('finds the next squash below a branch that has merged the first', async () => {
  const { ana, repo, server } = await useSquashed();
  repo.write('middle.txt', 'middle\n');
  repo.write('shim.txt', 'shim\n');
  repo.commit('Middle');
  repo.git('push', '-q', 'origin', 'HEAD:refs/heads/middle');
  rmSync(repo.path('shim.txt'));
  repo.commit('No shim');
  await syncIn(ana, { how: 'merge' });
  squashMerge(server, 'middle');
  repo.git('fetch', '-q');
  expect(await syncIn(ana)).toMatchObject({ result: 'synced' });
  expect(repo.git('ls-files', '*.txt')).toBe('debug.txt\nmiddle.txt');
});

it('rebases the later commits of a branch that merged main just before its squash', async () => {
  const { ana, repo, server, land } = await useBranchAndMain();
  repo.write('feature.txt', 'feature\n');
  repo.commit('Feature');
  land((main) => main.write('main.txt', 'main\n'));
  repo.git('merge', '-q', '--no-edit', 'origin/main');
  repo.git('push', '-q', 'origin', 'HEAD:mine');
  squashMerge(server, 'mine');
  repo.write('later.txt', 'later\n');
  repo.commit('Later');
  repo.git('fetch', '-q');
  expect(await syncIn(ana, { how: 'rebase' })).toMatchObject({ result: 'synced' });
  expect(repo.git('log', '--format=%s', 'origin/main..')).toBe('Later');
});
