/** Pull requests: their targets, their checks in CI, and a reviewer's checkout. */

import { describe, expect, it } from 'vitest';
import { syncIn } from '../support/actions.js';
import { useBranchAndMain } from '../support/answers.js';
import { AUTH, changed, check, push } from '../support/forecast.js';

/** `develop` and `release/1.1` are ahead of main, which then gets a hotfix at line 10. */
async function useGitFlow() {
  const scene = await useBranchAndMain();
  const { server, repo, land } = scene;
  const commitOn = (branch: string, from: string, lines: Record<number, string>) => {
    server.git('switch', '-qC', branch, `origin/${from}`);
    server.write(AUTH, changed(lines));
    server.commit();
    server.git('push', '-q', 'origin', branch);
    server.git('switch', '-q', 'main');
    repo.git('fetch', '-q');
  };
  commitOn('develop', 'main', { 50: 'develop' });
  commitOn('release/1.1', 'develop', { 10: 'release', 50: 'develop' });
  land((main) => main.write(AUTH, changed({ 10: 'hotfix' })));
  return { ...scene, commitOn };
}

it("gives git's verdict in CI on the base that it names, wherever the branch has forked", async () => {
  const { ana, repo, commitOn } = await useGitFlow();
  commitOn('fix', 'release/1.1', { 10: 'release', 50: 'fix' });
  commitOn('feature', 'develop', { 50: 'develop', 90: 'feature' });
  const requests = [
    ['release/1.1', 'main'],
    ['release/1.1', 'develop'],
    ['develop', 'main'],
    ['fix', 'main'],
    ['feature', 'develop'],
  ];
  for (const [branch, base] of requests) {
    repo.git('switch', '-q', '--detach', `origin/${branch}`);
    await ana.machine.call('track', { cwd: repo.root, local: true, base });
    const { ok } = await ana.machine.call('check', { cwd: repo.root, against: 'target' });
    const merges = repo.tryGit('merge-tree', '--write-tree', 'HEAD', `origin/${base}`).code === 0;
    expect([branch, base, ok]).toEqual([branch, base, merges]);
  }
});

it('takes a feature for one of develop, also once develop is merged into main', async () => {
  const { ana, repo, server, commitOn } = await useGitFlow();
  server.git('push', '-q', 'origin', ':release/1.1');
  commitOn('feature', 'develop', { 50: 'develop', 90: 'feature' });
  server.git('merge', '-q', '--no-edit', 'develop');
  server.git('push', '-q');
  commitOn('develop', 'develop', { 50: 'develop', 90: 'develop' });
  repo.git('fetch', '-q', '--prune');
  repo.git('switch', '-q', 'feature');
  expect((await check(ana)).findings).toMatchObject([
    { against: 'integration', branch: 'develop' },
  ]);
  expect((await syncIn(ana)).cause?.fix).toContain('runi sync --onto develop');
  expect(await syncIn(ana, { onto: 'develop' })).toMatchObject({
    result: 'conflicts',
    onto: 'develop',
  });
});

it('brings main into a release branch that is not yet pushed only when asked to', async () => {
  const { ana, repo, land } = await useBranchAndMain();
  repo.git('switch', '-qc', 'release/1.0');
  land((main) => main.write(AUTH, changed({ 10: 'after the cut' })));
  expect((await syncIn(ana)).cause?.fix).toContain('runi sync --onto main');
  expect(await syncIn(ana, { onto: 'main' })).toMatchObject({ result: 'synced', onto: 'main' });
  repo.git('push', '-qu', 'origin', 'HEAD');
  expect((await syncIn(ana, { onto: 'main' })).cause?.message).toContain('another integration');
});

describe('a hotfix from where a release was cut', () => {
  async function useCut() {
    const scene = await useBranchAndMain();
    const { server, repo } = scene;
    push(server, 'hotfix', { [AUTH]: changed({ 10: 'hotfix' }) });
    push(server, 'release/1.0', { [AUTH]: changed({ 90: 'release' }) });
    repo.git('fetch', '-q');
    return scene;
  }
  const SYNCED = { result: 'synced', onto: 'release/1.0' };

  it('is synced onto the target that is named, or that it follows', async () => {
    const { ana, repo } = await useCut();
    repo.git('switch', '-q', 'hotfix');
    expect((await syncIn(ana)).result).toBe('refused');
    expect(await syncIn(ana, { onto: 'release/1.0', dryRun: true })).toMatchObject(SYNCED);
    repo.git('branch', '-qu', 'origin/release/1.0');
    expect(await syncIn(ana)).toMatchObject(SYNCED);
  });

  it('keeps the target that it was started from under a new name', async () => {
    const { ana, repo } = await useCut();
    repo.git('switch', '-qc', 'release/1.0', '--no-track', 'origin/main');
    repo.git('switch', '-qc', 'fix');
    repo.git('branch', '-m', 'better-name');
    await ana.session.edit(AUTH, changed({ 10: 'mine' }));
    expect(await syncIn(ana)).toMatchObject(SYNCED);
  });
});

it("does not take a branch that was only read for its reviewer's work", async () => {
  const { ana, repo, server } = await useBranchAndMain();
  push(server, 'theirs', { [AUTH]: changed({ 10: 'theirs' }) });
  await ana.session.shell('git fetch -q && git switch -q theirs');
  await check(ana);
  await ana.session.shell('git switch -q mine && git push -q origin :theirs');
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  expect(await check(ana)).toMatchObject({ ok: true, findings: [] });

  await ana.session.shell(
    'git stash -q && git switch -q theirs && git commit -q --allow-empty -m Own',
  );
  await ana.session.shell('git switch -q mine && git stash pop -q');
  expect((await check(ana)).findings).toMatchObject([{ branch: 'theirs' }]);
  expect(repo.git('branch', '--show-current')).toBe('mine');
});
