/** Pull requests: their checks in CI, the hook before a commit, and a reviewer's checkout. */

import { describe, expect, it } from 'vitest';
import { syncIn } from '../support/actions.js';
import { useBranchAndMain } from '../support/answers.js';
import { AUTH, changed, check, hears, push } from '../support/forecast.js';
import { settle, useLocalPair } from '../support/in-process.js';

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

describe('a shared branch whose commit is amended', () => {
  async function useShared() {
    const pair = await useLocalPair();
    await pair.ana.session.shell('git switch -qc work');
    await pair.ana.session.edit(AUTH, changed({ 10: 'ana' }));
    await pair.ana.session.shell('git commit -qam Work && git push -qu origin work');
    await pair.bo.session.shell('git fetch -q && git switch -q work');
    await pair.bo.session.edit(AUTH, changed({ 10: 'ana', 50: 'bo' }));
    await pair.bo.session.shell('git commit -qam More');
    return pair;
  }

  it('fails the check of whoever amended it, for what a teammate has pushed there since', async () => {
    const { ana, bo } = await useShared();
    await bo.session.shell('git push -q');
    await ana.session.shell('git commit -q --amend -m Reworded && git fetch -q');
    await ana.session.edit(AUTH, changed({ 10: 'ana', 50: 'ana' }));
    await settle(bo, ana);
    const blocking = (await check(ana)).findings.filter((finding) => finding.blocking);
    expect(blocking).toMatchObject([{ kind: 'conflict', upstream: true }]);
  });

  it('is taken up by the command that the teammate is given', async () => {
    const { ana, bo } = await useShared();
    await ana.session.edit(AUTH, changed({ 10: 'better' }));
    await ana.session.shell('git commit -qa --amend --no-edit && git push -qf');
    await settle(ana, bo);
    expect((await check(bo)).findings).toMatchObject([{ advice: expect.stringMatching(/^Fetch/) }]);
    await bo.session.shell('git fetch -q');
    expect((await check(bo)).findings[0].advice).toMatch(/runi sync --onto origin\/work\b/);
    expect((await syncIn(bo, { onto: 'origin/work' })).result).toBe('synced');
    expect(bo.repo.git('log', '--format=%s', 'origin/main..')).toBe('More\nWork');
    expect(bo.repo.read(AUTH)).toBe(changed({ 10: 'better', 50: 'bo' }));
  });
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

describe('the check before a commit', () => {
  it('lets a conflict be taken back, beside another change', async () => {
    const { ana, repo, land } = await useBranchAndMain();
    await ana.session.edit(AUTH, changed({ 10: 'mine', 90: 'mine' }));
    repo.commit();
    land((main) => main.write(AUTH, changed({ 10: 'main' })));
    await ana.session.edit(AUTH, changed({ 90: 'mine' }));
    repo.git('add', '-A');
    expect((await ana.machine.call('check', { cwd: repo.root, commit: true })).ok).toBe(true);
  });
  it.each([
    ['a conflict that is only reworded', { 10: 'again' }, { 10: 'again' }, false],
    ['a conflict that only the disk takes back', { 10: 'again' }, { 90: 'mine' }, false],
    ['the part of a file that has no conflict', { 90: 'mine' }, { 10: 'again', 90: 'mine' }, true],
  ])('judges what is staged, for %s', async (_, staged, onDisk, ok) => {
    const { ana, repo, land } = await useBranchAndMain();
    await ana.session.edit(AUTH, changed({ 10: 'mine', 50: 'mine' }));
    repo.commit();
    land((main) => main.write(AUTH, changed({ 10: 'main' })));
    await ana.session.edit(AUTH, changed(staged));
    repo.git('add', '-A');
    await ana.session.edit(AUTH, changed(onDisk));
    expect((await ana.machine.call('check', { cwd: repo.root, commit: true })).ok).toBe(ok);
  });

  it.each([
    ['edited', 'sed -i.old s/^line.10$/mine/ moved.ts && rm moved.ts.old'],
    ['deleted', 'rm moved.ts'],
  ])('stops a file that was renamed in an earlier commit, and is now %s', async (_, change) => {
    const { ana, repo, land } = await useBranchAndMain();
    await ana.session.shell(`git mv ${AUTH} moved.ts && git commit -qm Move`);
    land((main) => main.write(AUTH, changed({ 10: 'main' })));
    await ana.session.shell(`${change} && git add -A`);
    expect((await ana.machine.call('check', { cwd: repo.root, commit: true })).ok).toBe(false);
  });

  it('stops a broken import that only the staged version has', async () => {
    const lib = 'export const kept = 1;\n';
    const { ana, repo, land } = await useBranchAndMain({
      'lib.ts': `${lib}export const old = 2;\n`,
    });
    land((main) => main.write('lib.ts', lib));
    await ana.session.edit('use.ts', "import { old } from './lib';\nconsole.log(old);\n");
    repo.git('add', '-A');
    await ana.session.edit('use.ts', 'export {};\n');
    const { findings } = await ana.machine.call('check', { cwd: repo.root, commit: true });
    expect(findings.filter(({ blocking }) => blocking)).toMatchObject([{ kind: 'breaks' }]);
  });

  it('looks for markers in what is committed, from whichever index', async () => {
    const { ana, repo } = await useBranchAndMain();
    const passes = async (indexFile?: string) =>
      (await ana.machine.call('check', { cwd: repo.root, commit: true, indexFile })).ok;
    await ana.session.edit(AUTH, changed({ 10: 'clean' }));
    repo.git('add', '-A');
    await ana.session.edit(AUTH, changed({ 10: '<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x' }));
    expect(await passes()).toBe(true);
    await ana.session.shell('cp .git/index .git/other-index && git add -A');
    expect(await passes()).toBe(false);
    expect(await passes(repo.path('.git/other-index'))).toBe(true);
  });

  it('lets a pushed commit be redone, which still counts for other work', async () => {
    const { ana, repo } = await useBranchAndMain();
    await ana.session.edit(AUTH, changed({ 10: 'first' }));
    await ana.session.shell('git commit -qam Work && git push -qu origin mine');
    await ana.session.shell('git reset -q --soft HEAD~');
    await ana.session.edit(AUTH, changed({ 10: 'better' }));
    repo.git('add', '-A');
    expect(await hears(ana)).not.toContain('CONFLICT');
    expect((await ana.machine.call('check', { cwd: repo.root, commit: true })).ok).toBe(true);

    await ana.session.shell('git reset -q --hard');
    const other = repo.worktree('other');
    other.write(AUTH, changed({ 10: 'other' }));
    const { findings } = await ana.machine.call('check', { cwd: other.root });
    expect(findings).toMatchObject([{ against: 'pushed', branch: 'mine', blocking: true }]);
  });

  it('lets a merge be concluded, unless its markers are staged', async () => {
    const { ana, repo, land } = await useBranchAndMain();
    const passes = async () =>
      (await ana.machine.call('check', { cwd: repo.root, commit: true })).ok;
    await ana.session.edit(AUTH, changed({ 10: 'mine' }));
    repo.commit();
    land((main) => main.write(AUTH, changed({ 10: 'main', 50: 'main' })));
    expect((await check(ana)).ok).toBe(false);
    await ana.session.shell('git merge origin/main; git add -A');
    expect(await passes()).toBe(false);
    await ana.session.edit(AUTH, changed({ 10: 'both', 50: 'main' }));
    repo.git('add', '-A');
    expect(await passes()).toBe(true);
  });

  it('lets a migration get a free number, and no other that is taken', async () => {
    const { ana, repo, land } = await useBranchAndMain({ 'migrations/0001_init.sql': 'init\n' });
    const passes = async () =>
      (await ana.machine.call('check', { cwd: repo.root, commit: true })).ok;
    await ana.session.edit('migrations/0002_mine.sql', 'mine\n');
    repo.commit();
    land((main) => main.write('migrations/0002_main.sql', 'main\n'));
    repo.git('mv', 'migrations/0002_mine.sql', 'migrations/0002_other.sql');
    expect(await passes()).toBe(false);
    repo.git('mv', 'migrations/0002_other.sql', 'migrations/0003_mine.sql');
    expect(await passes()).toBe(true);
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

it('finds a conflict with an upstream that has reverted all of its commits', async () => {
  const { ana, repo, server } = await useBranchAndMain();
  await ana.session.edit(AUTH, changed({ 10: 'first' }));
  await ana.session.shell('git commit -qam First && git push -qu origin mine');
  server.git('fetch', '-q');
  server.git('switch', '-q', 'mine');
  server.git('revert', '--no-edit', 'HEAD');
  server.git('push', '-q');
  await ana.session.edit(AUTH, changed({ 10: 'second' }));
  await ana.session.shell('git commit -qam Second && git fetch -q');
  expect(repo.tryGit('merge-tree', '--write-tree', 'HEAD', 'origin/mine').code).toBe(1);
  expect((await check(ana)).findings).toMatchObject([{ upstream: true, blocking: true }]);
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
