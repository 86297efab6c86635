/** Conflicts over names, which git has though no line is changed twice. */
import { expect, it } from 'vitest';
import { AUTH, changed, check, hears } from './support/forecast.js';
import { useLocalPair } from './support/in-process.js';
import { expectOverlaps } from './support/pair.js';

const FILES = {
  [AUTH]: changed({}),
  'old/a.ts': 'a\n',
  'old/deep/b.ts': 'b\n',
  'twice.ts': 'twice\n',
  'doomed.ts': 'doomed\n',
  'kept.ts': 'kept\n',
};

/** What each of the two does, and the files of the first on which git then stops. */
const FIRST = [
  'git mv old lib',
  'git mv twice.ts first.ts',
  'git mv doomed.ts saved.ts',
  'git mv kept.ts moved.ts',
  'echo file > tools',
  'git -C vendor checkout -q one',
].join(' && ');
const SECOND = [
  'echo new > old/new.ts',
  'git mv twice.ts second.ts',
  'git rm -q doomed.ts',
  'echo more >> kept.ts',
  'mkdir tools && echo x > tools/x',
  'git -C vendor checkout -q two',
].join(' && ');
const REASONS = [
  'directory-moved',
  'file-against-directory',
  'rename-against-delete',
  'submodule',
  'two-names',
];

async function useSubmodule() {
  const pair = await useLocalPair(FILES);
  const { world, ana, bo } = pair;
  const library = ana.machine.clone(world.origin({ a: 'a\n' }, 'library'), 'library');
  for (const tag of ['one', 'two']) {
    library.git('switch', '-q', '--detach', 'main');
    library.write('a', tag);
    library.commit();
    library.git('tag', tag);
  }
  library.git('switch', '-q', 'main');
  const local = ['-c', 'protocol.file.allow=always'];
  ana.repo.git(...local, 'submodule', 'add', '-q', library.root, 'vendor');
  ana.repo.commit();
  ana.repo.git('push', '-q');
  bo.repo.git('pull', '-q');
  bo.repo.git(...local, 'submodule', 'update', '-q', '--init');
  for (const { machine, repo } of [ana, bo]) await machine.status(repo);
  return pair;
}

async function reasonsAgainst(reader, against) {
  const { findings } = await check(reader);
  const conflicts = findings.filter((one) => one.kind === 'conflict' && one.against === against);
  return conflicts.map(({ reason }) => reason).sort();
}

it.each([
  ['moves', FIRST, SECOND],
  ['is moved against', SECOND, FIRST],
])(
  'finds each live across machines, pushed, and against a main that %s',
  async (_, lands, stays) => {
    const { ana, bo } = await useSubmodule();
    expect(await ana.session.shell(lands)).toMatchObject({ code: 0 });
    expect(await bo.session.shell(stays)).toMatchObject({ code: 0 });
    for (const reader of [ana, bo])
      await expect.poll(() => reasonsAgainst(reader, 'session')).toEqual(REASONS);

    await ana.session.shell('git add -A && git commit -m Move && git push origin main:side');
    await ana.machine.call('pause', { paused: true });
    bo.repo.git('fetch', '-q');
    await expect.poll(() => reasonsAgainst(bo, 'pushed')).toEqual(REASONS);

    ana.repo.git('push', '-q');
    bo.repo.git('fetch', '-q');
    expect(await reasonsAgainst(bo, 'integration')).toEqual(REASONS);
    bo.repo.commit();
    expect(await reasonsAgainst(bo, 'integration')).toEqual(REASONS);
    expect(() => bo.repo.git('merge', 'origin/main')).toThrow();
  },
);

it('compares a renamed file by lines, and names who renamed it to what', async () => {
  const { ana, bo } = await useLocalPair(FILES);
  await ana.session.shell(`git mv ${AUTH} src/login.ts`);
  await ana.session.edit('src/login.ts', changed({ 5: 'ana' }));
  await bo.session.edit(AUTH, changed({ 90: 'bo' }));
  await expectOverlaps(bo, { [AUTH]: { kind: 'apart' } });
  await bo.session.edit(AUTH, changed({ 5: 'bo' }));
  for (const reader of [ana, bo])
    await expectOverlaps(reader, { [AUTH]: { kind: 'conflict', renamedTo: 'src/login.ts' } });
  expect(await hears(bo)).toContain(
    'CONFLICT "src/auth.ts", your lines 5, ana renamed it to "src/login.ts"',
  );
  expect(await hears(ana)).toContain('you renamed it to "src/login.ts"');

  bo.repo.write('.runi-ignore', 'login.ts\n');
  const status = await bo.machine.status(bo.repo);
  expect(status.overlaps).toMatchObject([{ kind: 'conflict' }]);
  expect(JSON.stringify(status)).not.toContain('login');
});
