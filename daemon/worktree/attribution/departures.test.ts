import { describe, expect, it } from 'vitest';
import { useClones, watch } from '../../../test/support/watched.js';
import { numberedLines } from '../../../test/support/world.js';

const AUTH = 'src/auth.ts';

/** Line 50 of one file, changed and committed on the pushed branch `mine`. */
async function withCommittedWork() {
  const clones = useClones();
  const { repo, mate } = clones;
  repo.git('checkout', '-q', '-b', 'mine');
  repo.write(AUTH, numberedLines(100, { 50: 'mine' }));
  repo.commit();
  repo.git('push', '-q', 'origin', 'mine');
  mate.git('fetch', '-q');
  const land = (replaced: Record<number, string>) => {
    mate.write(AUTH, numberedLines(100, replaced));
    mate.commit();
    mate.git('push', '-q');
  };
  return { ...clones, land, ...(await watch(repo)) };
}

describe('a change departs', () => {
  it.each([
    [`git checkout -q ${AUTH}`, 'reverted'],
    [`sed -i '$d' ${AUTH}`, 'reverted'],
    ['git reset -q --hard', 'reverted'],
    ['git stash -q', 'stashed'],
    ['git stash -q && git checkout -q -b other', 'stashed'],
    ['git commit -qam x && git push -q', 'landed'],
    [`sed -i '$s/x/y/' ${AUTH} && git commit -qam x && git push -q`, 'landed'],
    ['git checkout -q -b side && git commit -qam x && git checkout -q main', 'switched'],
  ])('uncommitted, after %s: %s', async (command, reason) => {
    const { shell, files } = await watch(useClones().repo);
    await shell(`echo x >> ${AUTH}`);
    expect((await shell(command)).departed).toEqual({ [AUTH]: reason });
    expect(files()).toEqual([]);
  });

  it.each([
    ['git revert --no-edit HEAD', 'reverted'],
    ['git reset -q --hard main', 'reverted'],
    ['git push -q origin mine:main', 'landed'],
    ['git branch -f main mine', 'landed'],
    ['git checkout -q main && git merge -q --no-ff mine -m x && git push -q', 'landed'],
    ['git checkout -q main', 'switched'],
  ])('committed, after %s: %s', async (command, reason) => {
    const { shell, files } = await withCommittedWork();
    expect((await shell(command)).departed).toEqual({ [AUTH]: reason });
    expect(files()).toEqual([]);
  });

  it.each([
    ['alone', [{ 50: 'mine' }]],
    ['beside other changes', [{ 5: 'other', 50: 'mine' }]],
    ['and rewritten since', [{ 5: 'other' }, { 5: 'other', 50: 'mine' }, { 50: 'rewritten' }]],
  ])('when it was squashed into main %s, and stays away', async (_, versions) => {
    const { shell, files, land } = await withCommittedWork();
    for (const version of versions) land(version);
    expect((await shell('git fetch -q')).departed).toEqual({ [AUTH]: 'landed' });
    land({ 50: 'later', 51: 'later' });
    await shell('git fetch -q');
    expect(files()).toEqual([]);
    expect((await shell(`echo more >> ${AUTH}`)).edited).toEqual([AUTH]);
  });

  it('when the branch switched to has a change of its own to the file', async () => {
    const { shell, files, mate } = await withCommittedWork();
    mate.write(AUTH, 'theirs\n');
    mate.commit();
    mate.git('push', '-q', 'origin', 'HEAD:theirs');
    expect(await shell('git fetch -q && git checkout -q theirs')).toMatchObject({
      edited: [],
      departed: { [AUTH]: 'switched' },
      switched: [{ from: 'mine', to: 'theirs' }],
    });
    expect(files()).toEqual([AUTH]);
  });
});

it('keeps a change that main has moved past', async () => {
  const { shell, files, land } = await withCommittedWork();
  land({ 10: 'far' });
  land({ 51: 'near' });
  await shell('git fetch -q');
  expect(files()).toEqual([AUTH]);
});

it('compares with the base that the user chose', async () => {
  const { files, worktree } = await withCommittedWork();
  worktree.setBase('origin/mine');
  await expect.poll(files).toEqual([]);
  worktree.setBase(undefined);
  await expect.poll(files).toEqual([AUTH]);
});

describe('a branch that was left', () => {
  it('is parked though no scan saw it checked out', async () => {
    const { repo } = useClones();
    const { worktree } = await watch(repo);
    repo.git('checkout', '-q', '-b', 'quick');
    repo.write(AUTH, 'x\n');
    repo.commit();
    repo.git('checkout', '-q', 'main');
    await expect.poll(() => worktree.parked.map(({ branch }) => branch)).toEqual(['quick']);
  });

  it('is parked with its lines, across a restart, until it lands', async () => {
    const { shell, change, worktree, repo, land } = await withCommittedWork();
    const { lineCount: _, ...held } = change(AUTH);
    await shell('git checkout -q main');
    await worktree.close();
    const again = await watch(repo);
    expect(again.worktree.parked.map(({ branch }) => branch)).toEqual(['mine']);
    expect(again.worktree.parked[0].files.get(AUTH).change).toEqual(held);
    land({ 50: 'mine' });
    await again.shell('git fetch -q');
    expect(again.worktree.parked).toEqual([]);
  });

  it.each([
    'git branch -qD mine',
    'git worktree add -q ../other mine',
    'echo auth.ts > .runi-ignore',
  ])('is no longer parked after %s', async (command) => {
    const { shell, worktree } = await withCommittedWork();
    await shell('git checkout -q main');
    expect(worktree.parked).toHaveLength(1);
    await shell(command);
    expect(worktree.parked.flatMap(({ files }) => [...files.keys()])).toEqual([]);
  });
});
