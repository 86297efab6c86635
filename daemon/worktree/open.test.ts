import { execFileSync } from 'node:child_process';
import { closeSync, mkdirSync, openSync, readdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import type { Checkout } from '../../test/support/checkout.js';
import { run } from '../../test/support/run.js';
import { useClones, watch } from '../../test/support/watched.js';
import { numberedLines } from '../../test/support/world.js';
import { WATCH_BUDGET } from './watch/tree-watcher.js';

const FILE = 'src/db.ts';

function gitDirState(repo: Checkout) {
  const names = readdirSync(repo.path('.git'), { recursive: true, encoding: 'utf8' });
  return names.map((name) => `${name} ${statSync(repo.path(`.git/${name}`)).mtimeMs}`).sort();
}

describe('unusual checkouts', () => {
  const after =
    (...command: string[]) =>
    ({ repo }) => {
      repo.git(...command);
      return repo;
    };
  const setups: Record<string, (clones: ReturnType<typeof useClones>) => Checkout> = {
    detached: after('checkout', '-q', '--detach'),
    shallow: ({ clone }) => clone('shallow', '--depth=1'),
    'without a remote': after('remote', 'remove', 'origin'),
    'without origin/HEAD': after('remote', 'set-head', 'origin', '-d'),
    sparse: after('sparse-checkout', 'set', '--sparse-index', 'src'),
    'with a split index': after('config', 'core.splitIndex', 'true'),
    'with a dirty submodule': ({ repo, origin }) => {
      repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', origin, 'lib');
      repo.commit();
      repo.git('push', '-q');
      repo.write('lib/README.md', 'x');
      return repo;
    },
    'with SHA-256 ids': ({ at }) => {
      const repo = at('sha256');
      repo.write(FILE, numberedLines(100));
      repo.git('init', '-q', '-b', 'master', '--object-format=sha256');
      repo.commit();
      return repo;
    },
  };

  it.each(Object.keys(setups))('%s: gives the lines, and writes nothing', async (name) => {
    const repo = setups[name](useClones({ [FILE]: numberedLines(100), 'docs/a.md': 'a\n' }));
    const before = gitDirState(repo);
    const { shell, files, change, seen } = await watch(repo);
    expect((await shell(`sed -i 5d ${FILE}`)).edited).toEqual([FILE]);
    expect(files()).toEqual([FILE]);
    expect(change(FILE).hunks).toEqual([[4, 5, 0, expect.any(String)]]);
    expect(gitDirState(repo)).toEqual(before);
    expect(seen.log).toBe('');
  });

  it('unborn: every file is added, and the first commit lands', async () => {
    const { at } = useClones();
    at('.').git('init', '-q', '-b', 'main', 'fresh');
    const { shell, change, worktree, seen } = await watch(at('fresh'));
    at('fresh').write('a', 'a\n');
    await worktree.refresh(['a']);
    expect(change('a').kind).toBe('added');
    expect((await shell('git add a && git commit -qm first')).departed).toEqual({ a: 'landed' });
    await expect.poll(() => seen.cloneChanged).toBe(1);
  });

  it('partial: a file whose base is not here has no lines, and nothing is fetched', async () => {
    const { mate, clone, at } = useClones();
    mate.write(FILE, 'theirs\n');
    mate.commit();
    mate.git('push', '-q', 'origin', 'HEAD:theirs');
    at('api.git').git('config', 'uploadpack.allowFilter', 'true');
    const repo = clone('partial', '--filter=blob:none', '--branch=theirs');
    repo.git('rm', '-q', '--cached', 'README.md');
    repo.write('README.md', 'x\n');
    const before = gitDirState(repo);
    const { change } = await watch(repo);
    expect(change(FILE).kind).toBe('modified');
    expect(change('README.md').hunks).toHaveLength(1);
    expect(gitDirState(repo)).toEqual(before);
  });

  it('unrelated to the integration branch: no lines', async () => {
    const { repo } = useClones();
    repo.git('checkout', '-q', '--orphan', 'pages');
    repo.commit('Pages');
    const { shell, files, change } = await watch(repo);
    await shell(`echo x >> ${FILE}`);
    expect(files()).toEqual([FILE]);
    expect(change(FILE).hunks).toBeUndefined();
  });

  it('narrowing a sparse checkout deletes nothing', async () => {
    const { repo } = useClones();
    const { shell, seen, worktree } = await watch(repo);
    await shell('git sparse-checkout set docs');
    await worktree.refresh([FILE]);
    expect([...seen.published]).toEqual([]);
  });
});

describe('unasked, it notices', () => {
  it('a save, also in a directory made since, or made again', async () => {
    const { repo } = useClones();
    const { files, worktree } = await watch(repo);
    const directories = () => worktree.health().directories;
    await expect.poll(directories).toBe(2);
    mkdirSync(repo.path('a/b'), { recursive: true });
    await expect.poll(directories).toBe(4);
    for (const path of ['a/b/one', 'a/b/two']) {
      repo.write(path, 'x');
      await expect.poll(files).toEqual([path]);
      rmSync(repo.path('a'), { recursive: true });
      await expect.poll(files).toEqual([]);
    }
  });

  it.each([
    ['deleted and checked out again', 'rm -r src; sleep 0.3; git checkout -q src'],
    ['deleted and checked out again at once', 'rm -r src; git checkout -q src'],
    ['swapped for a copy', 'mv src ../old; cp -r ../old src'],
  ])('a save in a directory that was %s', async (_, command) => {
    const { repo } = useClones({ 'src/deep/a': 'a\n' });
    const { files, worktree, shell } = await watch(repo);
    await expect.poll(() => worktree.health().directories).toBe(3);
    await shell(`${command}; sleep 0.3`);
    await expect.poll(() => worktree.settling()).toBeUndefined();
    repo.write('src/deep/a', 'b\n');
    await expect.poll(files).toEqual(['src/deep/a']);
    expect(worktree.health().directories).toBe(3);
  });

  it('a push, a new remote, a new worktree and its own removal', async () => {
    const { repo } = useClones();
    const side = repo.worktree('side');
    side.write(FILE, 'x\n');
    side.commit();
    const { files, seen } = await watch(side);
    repo.git('push', '-q', 'origin', 'side:main');
    await expect.poll(files).toEqual([]);
    repo.git('remote', 'add', 'upstream', 'https://example.com/acme/api');
    await expect.poll(() => seen.cloneChanged).toBe(1);
    repo.worktree('third');
    await expect.poll(() => seen.cloneChanged).toBe(2);
    await run('git', ['worktree', 'remove', side.root], { cwd: repo.root, env: repo.env });
    await expect.poll(() => seen.gone).toBe(1);
    expect([...seen.published]).toEqual([FILE]);
  });

  it('saves past the budget, where work is going on', async () => {
    const { repo } = useClones({ 'z/deep/a': 'a\n' });
    for (let index = 0; index < WATCH_BUDGET.worktree; index++) mkdirSync(repo.path(`d${index}`));
    const { worktree, shell, files } = await watch(repo);
    await expect.poll(() => worktree.health().partial).toMatch(/more directories/);
    expect(worktree.health().directories).toBe(WATCH_BUDGET.worktree);
    await shell('echo x >> z/deep/a');
    await expect.poll(() => worktree.health().directories).toBe(WATCH_BUDGET.worktree + 1);
    repo.write('z/deep/b', 'b\n');
    await expect.poll(files).toEqual(['z/deep/a', 'z/deep/b']);
  });
});

it('watches nothing that is ignored, or is another worktree', async () => {
  const { repo } = useClones({ '.gitignore': 'build/\n', 'src/a': 'a\n' });
  for (const path of ['build/a/b', 'node_modules/a/b', 'src/last/x/y']) repo.write(path, 'x');
  repo.git('worktree', 'add', '-q', 'nested');
  const { worktree, shell, files } = await watch(repo);
  await expect.poll(() => worktree.health().directories).toBe(4);
  await shell('echo x >> nested/src/a; sleep 0.3');
  expect(worktree.health().directories).toBe(4);
  expect(files()).toEqual(['src/last/x/y']);
});

describe("git's index lock", () => {
  it('keeps half a checkout from being published', async () => {
    const { repo } = useClones({
      '.gitattributes': 'm filter=slow\n',
      a: 'a\n',
      m: 'm\n',
      z: 'z\n',
    });
    const old = repo.git('rev-parse', 'HEAD');
    for (const path of ['a', 'm', 'z']) repo.write(path, 'new\n');
    repo.commit();
    repo.git('push', '-q');
    repo.git('config', 'filter.slow.smudge', 'sleep 3; cat');
    const { shell, seen, worktree } = await watch(repo);
    const checkout = shell(`git checkout -q ${old}`);
    await expect.poll(() => repo.read('a')).toBe('a\n');
    await worktree.refresh();
    await checkout;
    expect([...seen.published]).toEqual([]);
  });

  it('left by a crash, delays only what no edit tool named', async () => {
    const { repo } = useClones();
    const { worktree, files } = await watch(repo);
    repo.write('.git/index.lock', '');
    for (const path of ['named', 'saved']) repo.write(path, 'x');
    await worktree.refresh(['named']);
    expect(files()).toEqual(['named']);
    utimesSync(repo.path('.git/index.lock'), 1, 1);
    await expect.poll(files).toEqual(['named', 'saved']);
  });
});

it("is not misled by an agent's git variables", async () => {
  const { repo, mate } = useClones();
  vi.stubEnv('GIT_DIR', mate.path('.git'));
  vi.stubEnv('GIT_WORK_TREE', mate.root);
  repo.write(FILE, 'x');
  expect((await watch(repo)).files()).toEqual([FILE]);
});

it('keeps its work through a damaged index, says why, and recovers', async () => {
  const { repo } = useClones();
  repo.write(FILE, 'x');
  const { worktree, files, shell, seen } = await watch(repo);
  await shell('mv .git/index ../index; echo damaged > .git/index');
  expect(worktree.health().error).toMatch(/git status failed .*index file/);
  expect(seen.log).toContain('git status failed');
  expect(files()).toEqual([FILE]);
  await shell('mv ../index .git/index');
  expect(worktree.health().error).toBeUndefined();
});

it.runIf(process.platform === 'linux')(
  'out of descriptors, loses nothing, says why, and recovers',
  async () => {
    const side = useClones().repo.worktree('side');
    side.write(FILE, 'x');
    const { worktree, files, seen, news } = await watch(side);
    side.write('later', 'x');
    await withoutDescriptors(async () => {
      await worktree.refresh();
      await worktree.refresh([FILE]);
    });
    expect(seen.log).toContain('run out of file descriptors');
    expect(files()).toContain(FILE);
    await worktree.refresh();
    expect(worktree.health().error).toBeUndefined();
    expect(files()).toEqual(['later', FILE]);
    expect([seen.gone, news().departed]).toEqual([0, {}]);
  },
);

async function withoutDescriptors(run: () => Promise<void>) {
  const prlimit = (...args: string[]) =>
    execFileSync('prlimit', [`--pid=${process.pid}`, ...args])
      .toString()
      .trim();
  const usual = prlimit('--nofile', '--output=SOFT', '--noheadings');
  // Earlier files have run in this process, and may have left some open.
  prlimit(`--nofile=${readdirSync('/proc/self/fd').length + 256}:`);
  const taken: number[] = [];
  expect(() => {
    for (;;) taken.push(openSync('/dev/null', 'r'));
  }).toThrow(/EMFILE/);
  try {
    await run();
  } finally {
    for (const descriptor of taken) closeSync(descriptor);
    prlimit(`--nofile=${usual}:`);
  }
}
