/** A force-push takes a teammate's commit off a branch. */

import { describe, expect, it } from 'vitest';
import { settle, useLocalPair } from '../support/in-process.js';
import { mendDirty, reasonsOf, toldOf } from './lost-work.js';

describe('a force-push', () => {
  async function useSharedBranch() {
    const pair = await useLocalPair();
    for (const [name, { repo }] of Object.entries({ ana: pair.ana, bo: pair.bo })) {
      for (const role of ['AUTHOR', 'COMMITTER']) repo.env[`GIT_${role}_NAME`] = name;
    }
    const { ana, bo } = pair;
    ana.repo.git('switch', '-q', '-c', 'shared');
    await ana.session.edit('ana.txt', 'ana');
    ana.repo.commit('By ana');
    ana.repo.git('push', '-q', '-u', 'origin', 'shared');
    bo.repo.git('fetch', '-q');
    bo.repo.git('switch', '-q', 'shared');
    await bo.session.edit('bo.txt', 'bo');
    bo.repo.commit('By bo');
    bo.repo.git('push', '-q');
    return { ...pair, lost: bo.repo.git('rev-parse', '--short=12', 'HEAD') };
  }

  it.each([true, false])(
    'is told to the author and the pusher (fetched before: %s)',
    async (hasFetched) => {
      const { ana, bo, lost } = await useSharedBranch();
      if (hasFetched) ana.repo.git('fetch', '-q');
      await ana.session.edit('more.txt', 'more');
      ana.repo.commit('More');
      ana.repo.git('push', '-q', '--force');
      bo.repo.git('fetch', '-q');
      await settle(bo, ana);

      const words = `a force-push took commit ${lost}`;
      const authors = await toldOf(bo, 'force-pushed', words);
      const pushers = await toldOf(ana, 'force-pushed', words);
      const { line } = await bo.machine.call('statusline', { cwd: bo.repo.root });
      expect(line).toBe('Runi: misplaced in bo.txt');
      const mender = hasFetched ? ana : bo;
      mendDirty(mender, (hasFetched ? pushers : authors).command);
      expect(await reasonsOf(mender)).toEqual([]);
      mender.repo.git('push', '-q');
      for (const { repo } of [ana, bo]) repo.git('fetch', '-q');
      await settle(bo, ana);
      for (const one of [ana, bo]) expect(await reasonsOf(one)).not.toContain('force-pushed');
      expect(ana.repo.git('ls-tree', '--name-only', 'origin/shared')).toMatch(/bo.txt\nmore.txt/);
    },
  );

  it('that squashes their commit into another loses nothing', async () => {
    const { ana, bo } = await useSharedBranch();
    await ana.session.shell('git pull -q && git reset --soft origin/main && git commit -qm All');
    await ana.session.shell('git push -qf');
    bo.repo.git('fetch', '-q');
    await settle(bo, ana);
    for (const one of [ana, bo]) expect(await reasonsOf(one)).not.toContain('force-pushed');
  });

  it('that only rewinds is told, and its command can be run again after git refuses it', async () => {
    const { ana, bo, lost } = await useSharedBranch();
    bo.repo.write('second.txt', 'bo');
    bo.repo.commit('Second');
    bo.repo.git('push', '-q');
    expect(await reasonsOf(ana)).toEqual([]);
    await ana.session.shell('git fetch -q && git push -qf');
    const { command } = await toldOf(ana, 'force-pushed', `a force-push took commit ${lost}`);

    await ana.session.shell('echo staged >staged && git add staged');
    expect(() => mendDirty(ana, command)).toThrow();
    ana.repo.commit();
    mendDirty(ana, command);
    expect(await reasonsOf(ana)).toEqual([]);
  });

  it('that also amends a commit has a command which does not bring the old one back', async () => {
    const { ana, bo, lost } = await useSharedBranch();
    await ana.session.shell(
      'git mv ana.txt kept.txt && git commit -q --amend --no-edit && git push -qf',
    );
    bo.repo.git('fetch', '-q');
    const { command } = await toldOf(bo, 'force-pushed', `a force-push took commit ${lost}`);
    mendDirty(bo, command);
    bo.repo.git('push', '-q');
    expect(bo.repo.git('log', '--format=%s', 'origin/main..origin/shared')).toBe('By bo\nBy ana');
    expect(bo.repo.git('ls-files', '*.txt')).toBe('bo.txt\nkept.txt');
    expect(await reasonsOf(bo)).toEqual([]);
  });

  it("has a command that keeps a third person's commit, which it has dropped too", async () => {
    const { ana, bo } = await useSharedBranch();
    ana.repo.git('pull', '-q');
    await ana.session.shell(
      'echo cy >cy.txt && git add . && git commit -qm Cy --author "cy <cy@example.com>" && git push -q && git reset -q --hard HEAD~2',
    );
    bo.repo.git('pull', '-q');
    await ana.session.shell(
      'echo more >more.txt && git add . && git commit -qm More && git push -qf',
    );
    bo.repo.git('fetch', '-q');
    mendDirty(bo, (await toldOf(bo, 'force-pushed', 'a force-push took commit')).command);
    expect(bo.repo.git('ls-files', '*.txt')).toBe('ana.txt\nbo.txt\ncy.txt\nmore.txt');
  });

  it('is no news where it moves a branch off the one below it', async () => {
    const { ana } = await useSharedBranch();
    await ana.session.shell('git fetch -q && git switch -q --no-track -c above origin/shared');
    await ana.session.edit('above.txt', 'above');
    ana.repo.commit('Above');
    ana.repo.git('push', '-qu', 'origin', 'above');
    await ana.session.shell('git rebase -q --onto origin/main origin/shared && git push -qf');
    expect(await reasonsOf(ana)).toEqual([]);
  });

  it("is no news where it rewrites one's own commits, or rebases the others'", async () => {
    const { ana, bo } = await useSharedBranch();
    bo.repo.git('commit', '-q', '--amend', '-m', 'Better');
    bo.repo.git('push', '-q', '--force');
    expect(await reasonsOf(bo)).toEqual([]);
    ana.repo.git('pull', '-q');
    ana.repo.git('rebase', '-q', '--force-rebase', 'origin/main');
    ana.repo.git('push', '-q', '--force');
    bo.repo.git('fetch', '-q');
    for (const one of [ana, bo]) expect(await reasonsOf(one)).not.toContain('force-pushed');
  });
});
