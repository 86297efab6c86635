import { execFileSync } from 'node:child_process';
import { delimiter, dirname } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { findTool } from '../../test/support/programs.js';
import { located, useClones, watch } from '../../test/support/watched.js';
import { readIdentity } from '../git/identity.js';
import { linkedCheckouts, locate } from '../git/locate.js';
import * as status from '../git/status.js';
import { Cache } from '../platform/cache.js';

const FILE = 'src/db.ts';
const jj = findTool('git-newest', 'bin/jj');

function withNewestTools() {
  const clones = useClones();
  const PATH = dirname(jj) + delimiter + process.env.PATH;
  vi.stubEnv('PATH', PATH);
  Object.assign(clones.repo.env, { PATH, JJ_USER: 'Test', JJ_EMAIL: 'test@example.com' });
  return clones;
}

describe.skipIf(!jj).each(['files', 'reftable'])('with refs kept in %s', (format) => {
  it('a stash is no revert, and a stopped cherry-pick is nobody’s work', async () => {
    const repo = withNewestTools().clone('refs', `--ref-format=${format}`);
    const { shell, files } = await watch(repo);
    await shell(`echo x >> ${FILE}; echo x > new`);
    expect((await shell('git stash -qu')).departed).toEqual({ [FILE]: 'stashed', new: 'stashed' });
    await shell('git checkout -qb theirs; git stash pop -q; git add -A; git commit -qm Theirs');
    await shell(`git checkout -qb mine main; echo y >> ${FILE}; git commit -qam Mine`);
    expect((await shell('git cherry-pick theirs')).edited).toEqual([]);
    expect(files()).toEqual([FILE]);
  });
});

it('a revert is no stash, though another worktree has just stashed', async () => {
  const { repo } = useClones();
  const side = repo.worktree('side');
  const { shell } = await watch(repo);
  await shell(`echo x >> ${FILE}`);
  side.write('README.md', 'x');
  side.git('stash', '-q');
  expect((await shell(`git checkout -q ${FILE}`)).departed).toEqual({ [FILE]: 'reverted' });
});

it.skipIf(!jj)('work that jj leaves is unmerged, until it is abandoned', async () => {
  const { repo } = withNewestTools();
  const { shell, worktree } = await watch(repo);
  const left = () => worktree.parked.flatMap(({ files }) => [...files.keys()]);
  await shell(`jj git init --colocate; echo x >> ${FILE}`);
  expect((await shell('jj commit -m Mine; jj new main')).departed).toEqual({ [FILE]: 'switched' });
  expect(left()).toEqual([FILE]);
  await shell(`jj abandon ${worktree.parked[0].branch}; echo x > new`);
  expect(left()).toEqual([]);
  expect((await shell('jj restore')).departed).toEqual({ new: 'reverted' });
  expect(worktree.health().error).toBeUndefined();
});

it('follows the server’s rename of master to main, which a fetch does not', async () => {
  const { at, clone, mate } = useClones();
  const server = at('api.git');
  server.git('branch', '-m', 'main', 'master');
  const repo = clone('old');
  const { shell, files } = await watch(repo);
  server.git('branch', '-m', 'master', 'main');
  mate.write(FILE, 'landed\n');
  mate.commit();
  mate.git('push', '-q');
  await shell('git fetch -q; git checkout -qb task origin/main');
  expect(repo.git('symbolic-ref', 'refs/remotes/origin/HEAD')).toMatch(/master$/);
  expect(files()).toEqual([]);
});

it('holds no untracked link where a directory of its name would be ignored', async () => {
  const { repo } = useClones({ '.gitignore': '.venv/\ncache*/\n!cache-kept/\n', a: 'a\n' });
  const { shell, files } = await watch(repo);
  await shell(
    'mkdir ../env; for name in .venv cache cache-kept other; do ln -s ../env $name; done',
  );
  expect(files()).toEqual(['cache-kept', 'other']);
});

it('a clone of a checkout has that checkout’s remote first', async () => {
  const { repo, at } = useClones();
  at('.').git('clone', '-q', './api', 'task1');
  at('.').git('clone', '-q', './task1/.git', 'task2');
  const { remotes, sources } = await readIdentity(located(at('task2')), new Cache());
  const [ofSource] = (await readIdentity(located(repo), new Cache())).remotes;
  expect(remotes[0]).toEqual({ ...ofSource, alias: undefined });
  expect(sources).toEqual([at('task1').path('.git'), repo.path('.git')]);
});

it.each(['.git', '.bare'])('a bare clone in %s is no worktree, and those beside it are', (name) => {
  const { clone, at } = useClones();
  clone(`project/${name}`, '--bare').git('worktree', 'add', '-q', '../main', 'main');
  if (name === '.bare') at('project').write('.git', 'gitdir: ./.bare\n');
  const main = at('project/main');
  expect(linkedCheckouts(located(main)).map(({ root }) => root)).toEqual([main.root]);
  expect(locate(at('project').root)).toBeUndefined();
});

it.each([
  ['moved', 'git worktree move "$PWD" ../moved', 'moved'],
  [
    'removed and added again',
    'W=$PWD; cd ../api; git worktree remove -f $W; git worktree add $W side',
  ],
  ['deleted by hand', 'rm -r "$PWD"'],
])('tells of a worktree that was %s', async (_, command, place?: string) => {
  const { repo, at } = useClones();
  const side = repo.worktree('side');
  const { seen, worktree } = await watch(side);
  execFileSync('sh', ['-c', command], { cwd: side.root, env: side.env, stdio: 'pipe' });
  await expect.poll(() => seen.gone).toBe(1);
  expect(worktree.whereabouts()).toEqual(place ? { movedTo: located(at(place)) } : 'removed');
});

it('a commit, or a new worktree, starts no scan in the other worktrees', async () => {
  const { repo } = useClones();
  const [busy, idle] = [repo.worktree('busy'), repo.worktree('idle')];
  const [first, second] = [await watch(busy), await watch(idle)];
  await expect.poll(() => second.worktree.health().directories).toBe(2);
  await second.shell('sleep 0.6');
  const started = vi.spyOn(status, 'readStatus');
  await first.shell(
    `echo x >> ${FILE}; git commit -qam Change; git worktree add -q -b third ../third origin/main; sleep 0.6`,
  );
  expect(new Set(started.mock.calls.map(([{ root }]) => root))).toEqual(new Set([busy.root]));
  expect([first.seen.cloneChanged > 0, second.seen.cloneChanged]).toEqual([true, 0]);
});
