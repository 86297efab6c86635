import { describe, expect, it } from 'vitest';
import { useClones, watch } from '../../../test/support/watched.js';
import { numberedLines } from '../../../test/support/world.js';

const AUTH = 'src/auth.ts';
const DB = 'src/db.ts';

function withTeammatesBranch() {
  const clones = useClones();
  const { mate, repo } = clones;
  mate.git('checkout', '-q', '-b', 'theirs');
  mate.write(DB, numberedLines(100, { 5: 'theirs' }));
  mate.write('new.ts', 'new\n');
  mate.commit();
  mate.git('push', '-q', 'origin', 'theirs');
  repo.git('fetch', '-q');
  repo.git('checkout', '-q', '-b', 'mine');
  return clones;
}

describe('an edit', () => {
  it.each([
    [`printf x >> ${AUTH}`, [AUTH]],
    [`sed -i s/line/row/ ${AUTH}`, [AUTH]],
    [`mv ${AUTH} src/login.ts`, [AUTH, 'src/login.ts']],
    [`git mv ${AUTH} src/login.ts`, [AUTH, 'src/login.ts']],
    [`rm ${AUTH}`, [AUTH]],
    [`chmod +x ${AUTH}`, [AUTH]],
    ['mkdir -p a/b && echo x > a/b/c', ['a/b/c']],
    ['mv src lib', ['lib/auth.ts', 'lib/db.ts', 'lib/routes.ts', AUTH, DB, 'src/routes.ts']],
    [
      `echo x >> ${AUTH} && git commit -qam one && git rm -q ${DB} && git commit -qm two`,
      [AUTH, DB],
    ],
    [`git checkout origin/theirs -- ${DB}`, [DB]],
    [`git merge -q origin/theirs && echo x >> ${AUTH} && git commit -qa --amend -m more`, [AUTH]],
    [
      `git checkout -q theirs && git revert -n HEAD && git reset -q --hard && echo x >> ${DB}`,
      [DB],
    ],
  ])('is found after %s', async (command, paths) => {
    const { shell } = await watch(withTeammatesBranch().repo);
    expect((await shell(command)).edited).toEqual(paths);
  });

  it.each([
    `touch ${AUTH}`,
    `cp ${AUTH} .auth.ts.swp && cp ${AUTH} ${AUTH}~ && cp ${AUTH} ${AUTH}.tmp.71.1730000000`,
    'mkdir -p node_modules/a && echo x > node_modules/a/index.js',
    'git checkout -q theirs',
    'git checkout -q --detach origin/theirs',
    'git pull -q origin theirs',
    'git merge -q --no-ff origin/theirs -m merge',
    'git merge -q --squash origin/theirs',
    'git rebase -q origin/theirs',
    'git reset -q --hard origin/theirs',
    'git cherry-pick origin/theirs',
    'git init -q nested && echo x > nested/file',
  ])('is not what happens in %s', async (command) => {
    const { shell } = await watch(withTeammatesBranch().repo);
    expect((await shell(command)).edited).toEqual([]);
  });

  it('is not made again by staging, committing or uncommitting it', async () => {
    const { shell, files } = await watch(withTeammatesBranch().repo);
    await shell(`echo x >> ${AUTH}; echo x > added`);
    for (const command of ['git add -A', 'git commit -qm x', 'git reset -q HEAD~']) {
      expect(await shell(command)).toMatchObject({ edited: [], departed: {} });
    }
    expect(files()).toEqual(['added', AUTH]);
  });

  it('is not made again by being carried onto a new base', async () => {
    const { repo, mate } = useClones();
    const { shell, change } = await watch(repo);
    await shell(`echo x >> ${AUTH}`);
    mate.write(AUTH, `first\n${numberedLines(100)}`);
    mate.commit();
    mate.git('push', '-q');
    repo.git('pull', '-q', '--rebase', '--autostash');
    expect((await shell('true')).edited).toEqual([]);
    expect(change(AUTH)?.hunks).toEqual([[101, 101, 1, expect.any(String)]]);
  });

  it('has the time of the write, also when it was committed long after', async () => {
    const { repo } = withTeammatesBranch();
    const { shell } = await watch(repo);
    const before = Date.now();
    repo.write(AUTH, 'x\n');
    const after = Date.now();
    repo.commit();
    const [edit] = (await shell('sleep 0.2')).edits;
    expect(edit.from).toBeGreaterThan(before - 20);
    expect(edit.to).toBeLessThan(after + 20);
  });

  it('is uncertain where HEAD moved and there is no reflog', async () => {
    const { repo } = withTeammatesBranch();
    repo.git('config', 'core.logAllRefUpdates', 'false');
    const { shell } = await watch(repo);
    await shell('rm -r .git/logs');
    repo.write(AUTH, 'x\n');
    repo.commit();
    expect((await shell('true')).edits).toMatchObject([{ path: AUTH, uncertain: true }]);
  });

  it('is not found in work that was there before the first scan', async () => {
    const { repo } = withTeammatesBranch();
    repo.write(AUTH, 'x\n');
    repo.commit();
    repo.write(DB, 'x\n');
    repo.git('status');
    const { news, files } = await watch(repo);
    expect(news().edited).toEqual([]);
    expect(files()).toEqual([AUTH, DB]);
  });

  it('that was made while nothing watched is found by the next first scan', async () => {
    const { repo } = withTeammatesBranch();
    const first = await watch(repo);
    await first.shell(`echo x >> README.md; echo x >> src/routes.ts`);
    await first.worktree.close();
    repo.git('checkout', 'README.md');
    repo.write(AUTH, 'x\n');
    repo.git('commit', '-qm', 'x', AUTH);
    repo.write(DB, 'x\n');
    const second = await watch(repo);
    expect(second.news()).toMatchObject({
      edited: [AUTH, DB],
      departed: { 'README.md': 'reverted' },
    });
  });
});

describe('a merge or a rebase that stops on a conflict', () => {
  it.each([
    ['git merge origin/main', 'git commit -qam merged'],
    ['git rebase origin/main', 'git add -A && GIT_EDITOR=true git rebase --continue'],
  ])('changes nothing that is held, through %s', async (start, finish) => {
    const { repo, mate } = useClones();
    repo.git('checkout', '-q', '-b', 'mine');
    const { shell, files, worktree, seen } = await watch(repo);
    await shell(
      `echo mine >> ${AUTH}; git commit -qam one; echo mine >> ${DB}; git commit -qam two`,
    );
    mate.write(AUTH, `${numberedLines(100)}theirs\n`);
    mate.write('README.md', 'theirs\n');
    mate.commit();
    mate.git('push', '-q');

    expect(await shell(`git fetch -q; ${start}`)).toMatchObject({
      edited: [],
      departed: {},
      switched: [],
    });
    expect(worktree.work?.branch).toBe('mine');
    expect((await shell(`echo both > ${AUTH}`)).edited).toEqual([AUTH]);
    expect(await shell(finish)).toMatchObject({ edited: [], departed: {}, switched: [] });
    expect(files()).toEqual([AUTH, DB]);
    expect([...seen.published].sort()).toEqual([AUTH, DB]);
    expect(worktree.work?.baseCommit).toBe(mate.git('rev-parse', 'HEAD'));
  });
});
