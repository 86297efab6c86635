/** `runi check --commit`, as a git hook runs it. */

import { describe, expect, it } from 'vitest';
import { useBranchAndMain } from '../support/answers.js';
import { AUTH, changed, check, hears } from '../support/forecast.js';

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

  it('says nothing of the commit that ends a merge', async () => {
    const { ana, repo, land } = await useBranchAndMain();
    await ana.session.edit(AUTH, changed({ 10: 'mine' }));
    repo.commit();
    land((main) => main.write(AUTH, changed({ 10: 'main' })));
    await ana.session.shell(`git merge origin/main; git checkout --theirs ${AUTH} && git add -A`);
    const answer = await ana.machine.call('check', { cwd: repo.root, commit: true });
    expect(answer).toMatchObject({ ok: true, problems: [] });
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
