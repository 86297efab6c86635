import { describe, expect, it } from 'vitest';
import { heldBy, useLocalSolo, useSolo } from './support/holding.js';
import { useLocalWorld } from './support/in-process.js';
import { numberedLines } from './support/world.js';

const AUTH = 'src/auth.ts';
const DB = 'src/db.ts';

describe('a session holds', () => {
  it('what a failing shell command wrote, and both names of a move', async () => {
    const files = { a: 'a\n', b: 'b\n', c: 'c\n', d: 'd\n', e: 'e\n', 'run.sh': 'echo x > f\n' };
    const { session, held } = await useLocalSolo({ files });
    const { code } = await session.shell(
      'printf x >> a; sed -i s/b/x/ b; mv c moved; rm d; sh run.sh; exit 3',
    );
    expect(code).toBe(3);
    await expect.poll(held).toEqual({ claude: ['a', 'b', 'c', 'd', 'f', 'moved'] });
  });

  it('what it edited and committed in one command', async () => {
    const { session, held, repo } = await useLocalSolo();
    await session.shell(`echo x >> ${AUTH} && git commit -qam edit`);
    expect(repo.git('status', '--porcelain')).toBe('');
    await expect.poll(held).toEqual({ claude: [AUTH] });
  });

  it.each([
    ['cleanly', 'main0'],
    ['stopping on a conflict', 'own0'],
  ])('its own 7 files while it merges 900 of main, %s', async (_, contested) => {
    const own = Array.from({ length: 7 }, (_, index) => `own${index}`);
    // Spawned, since the loop of questions below would leave a daemon in this process no turn.
    const { session, held, mate, machine, repo } = await useSolo();
    await session.shell(
      `for f in ${own.join(' ')}; do echo mine > $f; done; git add -A; git commit -qm own`,
    );
    await expect.poll(held).toEqual({ claude: own });
    for (let index = 0; index < 899; index++) mate.write(`lib/${index % 30}/f${index}`, 'main\n');
    mate.write(contested, 'main\n');
    mate.commit();
    mate.git('push', '-q');

    let merging = true;
    const merge = session
      .shell('git fetch -q && git merge origin/main -m merge')
      .finally(() => (merging = false));
    do
      expect(heldBy(await machine.call('status', { cwd: repo.root, cached: true }))).toEqual({
        claude: own,
      });
    while (merging);
    const { code } = await merge;
    expect(code).toBe(contested === 'own0' ? 1 : 0);
    expect(await held()).toEqual({ claude: own });
    await session.shell('echo both > own0; git commit -qam resolved');
    expect(await held()).toEqual({ claude: own });
  });

  it.each(['git fetch -q && git checkout -q theirs', 'git pull -q origin theirs'])(
    'nothing new after %s',
    async (command) => {
      const { session, held, mate, repo } = await useLocalSolo();
      mate.write(DB, 'theirs\n');
      mate.commit();
      mate.git('push', '-q', 'origin', 'HEAD:theirs');
      await session.shell(command);
      expect(repo.read(DB)).toBe('theirs\n');
      expect(await held()).toEqual({});
    },
  );

  it('nothing once its branch is squash-merged, whatever main does next', async () => {
    const { session, held, mate, machine } = await useLocalSolo();
    await session.edit(AUTH, numberedLines(100, { 50: 'mine' }));
    await session.shell('git commit -qam edit && git push -q origin mine');
    await expect.poll(held).toEqual({ claude: [AUTH] });
    mate.git('fetch', '-q');
    mate.git('merge', '-q', '--squash', 'origin/mine');
    mate.commit();
    mate.git('push', '-q');
    await session.shell('git fetch -q');
    await expect.poll(held).toEqual({});
    mate.write(AUTH, numberedLines(100, { 50: 'rewritten' }));
    mate.commit();
    mate.git('push', '-q');
    await session.shell('git fetch -q');
    expect(await held()).toEqual({});
    await machine.restart({ crash: true });
    expect(await machine.status(session.repo)).toMatchObject({ unmerged: [] });
    expect(await held()).toEqual({});
  });

  it('no file that it reverted, or only touched', async () => {
    const { session, held, repo } = await useLocalSolo();
    await session.edit(AUTH, 'x\n');
    await expect.poll(held).toEqual({ claude: [AUTH] });
    await session.shell(`git checkout ${AUTH}; touch ${DB}`);
    await session.edit('README.md', repo.read('README.md'));
    await expect.poll(held).toEqual({});
  });
});

it("gives an editor's save to the manual session, unasked", async () => {
  const { machine, repo } = await useLocalWorld().member('ana');
  repo.write('src/.auth.ts.swp', 'x');
  repo.write(AUTH, 'saved\n');
  const cached = async () => heldBy(await machine.call('status', { cwd: repo.root, cached: true }));
  await expect.poll(cached).toEqual({ manual: [AUTH] });
});

it('warns two sessions in one checkout only once they write the same file', async () => {
  const { session, machine, repo } = await useLocalSolo();
  const other = await machine.session(repo);
  const overlaps = async () => (await machine.status(repo)).overlaps;
  await session.shell(`echo a >> ${AUTH}`);
  await other.shell(`echo b >> ${DB}`);
  expect(await overlaps()).toEqual([]);
  await other.shell(`echo b >> ${AUTH}`);
  await expect.poll(overlaps).toMatchObject([{ path: AUTH, kind: 'same-checkout' }]);
});
