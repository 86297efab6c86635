import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { expect, it } from 'vitest';
import { heldBy, useSolo } from './support/holding.js';
import { lengths } from './support/lengths.js';
import { findProgram } from './support/programs.js';
import { CLI, run } from './support/run.js';
import { useWorld } from './support/use-world.js';

/** The inode numbers that a process watches, as the kernel lists them. */
function watchedInodes(pid: number): Set<number> {
  const listing = readdirSync(`/proc/${pid}/fdinfo`).map((descriptor) => {
    try {
      return readFileSync(`/proc/${pid}/fdinfo/${descriptor}`, 'utf8');
    } catch {
      return '';
    }
  });
  const inodes = listing.join('').matchAll(/^inotify wd:\w+ ino:(\w+)/gm);
  return new Set([...inodes].map(([, inode]) => Number.parseInt(inode, 16)));
}

it.each(lengths(30, 200))('costs none of %i commits a lock error%s', async (count) => {
  const { session, machine, repo, held } = await useSolo();
  let committing = true;
  const loop = `for i in $(seq ${count}); do echo $i >> src/db.ts && git add -A && git commit -qm $i || exit 1; done`;
  const commits = session.shell(loop).finally(() => (committing = false));
  while (committing) await machine.status(repo);
  expect(await commits).toMatchObject({ code: 0, stderr: '' });
  expect(repo.git('rev-list', '--count', 'main..')).toBe(String(count));
  await expect.poll(held).toEqual({ claude: ['src/db.ts'] });
});

it.runIf(process.platform === 'linux').each(lengths(5_000, 200_000))(
  'watches nothing inside a node_modules of %i files%s',
  async (count) => {
    const { machine, repo, held } = await useSolo({
      files: { '.gitignore': 'node_modules\n', 'src/a': 'a\n' },
    });
    // Hard links make the files cheap.
    const install = `mkdir -p node_modules/0 && cd node_modules && (cd 0 && seq ${count / 100} | xargs touch) && for i in $(seq 99); do cp -al 0 $i; done`;
    expect(await run('sh', ['-c', install], { cwd: repo.root, env: repo.env })).toMatchObject({
      code: 0,
    });
    for (const restart of [false, true]) {
      if (restart) await machine.killDaemon();
      expect(await held()).toEqual({});
      const isWatched = (path: string) =>
        watchedInodes(machine.daemonPid).has(statSync(repo.path(path)).ino);
      await expect.poll(() => isWatched('src')).toBe(true);
      expect(['node_modules', 'node_modules/0', 'node_modules/99'].filter(isWatched)).toEqual([]);
    }
  },
);

/** Lowers the limit for one process only, in a user namespace of its own. */
const LOW_LIMIT = [
  '-Ur',
  'sh',
  '-c',
  'echo 20 > /proc/sys/user/max_inotify_watches && exec "$@"',
  'sh',
];
const unshare = process.platform === 'linux' && findProgram('unshare');
const canLowerLimit = unshare && spawnSync(unshare, [...LOW_LIMIT, 'true']).status === 0;
if (!canLowerLimit) process.stderr.write('Skipping the watch limit: it needs a user namespace.\n');

it.runIf(canLowerLimit)(
  'leaves to the timer what is past the watch limit, and doctor says so',
  async () => {
    const world = useWorld();
    const machine = world.machine('ana');
    const repo = machine.clone(world.origin());
    for (let index = 0; index < 40; index++)
      mkdirSync(repo.path(`d${index}/deep`), { recursive: true });
    world.spawn(unshare, [...LOW_LIMIT, process.execPath, CLI, 'daemon', 'run'], machine.env);
    await expect.poll(() => machine.daemonPid).toBeDefined();
    await machine.call('track', { cwd: repo.root });
    await expect
      .poll(async () => (await machine.call('health', {})).watchers[0]?.partial)
      .toMatch(/limit/);
    const { checks } = JSON.parse((await machine.runi(['doctor', '--json'], repo.root)).stdout);
    expect(checks.find(({ id }) => id === 'watcher')).toMatchObject({
      status: 'warn',
      message: expect.stringContaining('limit'),
    });

    expect(watchedInodes(machine.daemonPid)).not.toContain(statSync(repo.path('d39/deep')).ino);
    repo.write('d39/deep/saved', 'x');
    const cached = async () =>
      heldBy(await machine.call('status', { cwd: repo.root, cached: true }));
    await expect.poll(cached, { timeout: 80_000 }).toEqual({ manual: ['d39/deep/saved'] });
  },
);

it('reads a .runi-ignore as people save it, and withdraws what it hides', async () => {
  const { session, repo, held } = await useSolo({ files: { '.gitignore': '.runi-ignore\n' } });
  await session.shell('mkdir plans; touch a.txt b.log keep.log plans/q3.md');
  await expect.poll(held).toEqual({ claude: ['a.txt', 'b.log', 'keep.log', 'plans/q3.md'] });
  repo.write('.runi-ignore', '\ufeffplans/\r\n*.log   \r\n!keep.log\r\n');
  await expect.poll(held).toEqual({ claude: ['a.txt', 'keep.log'] });
});

it('is right after a checkout of 10,000 files that it slept through', async () => {
  const { session, machine, repo, mate, held } = await useSolo();
  for (let index = 0; index < 10_000; index++) mate.write(`lib/${index % 100}/f${index}`, 'x\n');
  mate.commit();
  await session.edit('README.md', 'mine\n');
  await expect.poll(held).toEqual({ claude: ['README.md'] });

  const pid = machine.daemonPid;
  process.kill(pid, 'SIGSTOP');
  repo.git('fetch', '-q', mate.root, 'main:refs/remotes/origin/main');
  repo.git('checkout', '-q', '-B', 'mine', 'origin/main');
  repo.write('lib/7/f7', 'saved\n');
  process.kill(pid, 'SIGCONT');

  const cached = () => machine.call('status', { cwd: repo.root, cached: true });
  await expect
    .poll(async () => heldBy(await cached()))
    .toEqual({ claude: ['README.md'], manual: ['lib/7/f7'] });
  expect((await cached()).unmerged).toEqual([]);
});
