import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { LIMITS } from '../../../shared/limits.js';
import { useClones, watch } from '../../../test/support/watched.js';
import { numberedLines } from '../../../test/support/world.js';
import { stagedChanges } from '../../git/index-files.js';

const FILE = 'src/db.ts';
const EDITED = numberedLines(100, { 10: 'ten', 60: 'sixty\nmore' });
const HASH = expect.stringMatching(/^[0-9a-f]{16}$/);
const HUNKS = [
  [9, 10, 1, HASH],
  [59, 60, 2, HASH],
];
const withCrlf = (text: string) => text.replaceAll('\n', '\r\n');

describe('a change', () => {
  it('is the same whether named, found, staged or committed', async () => {
    const { repo } = useClones();
    repo.git('checkout', '-q', '-b', 'mine');
    const { worktree, change, shell } = await watch(repo);
    repo.write(FILE, EDITED);
    repo.write('new.ts', 'a\nb');
    await worktree.refresh([FILE, 'new.ts']);
    const named = worktree.work.files.get(FILE);
    const baseBlob = repo.git('rev-parse', `HEAD:${FILE}`);
    const digest = repo.git('hash-object', FILE);
    expect(named.change).toEqual({
      kind: 'modified',
      baseBlob,
      digest,
      hunks: HUNKS,
      lineCount: 100,
    });
    expect(change('new.ts')).toEqual({
      kind: 'added',
      digest: repo.git('hash-object', 'new.ts'),
      lineCount: 2,
    });
    await shell(`touch ${FILE}; git add ${FILE}`);
    expect(worktree.work.files.get(FILE)).toBe(named);
    expect([...(await stagedChanges(worktree.checkout)).keys()]).toEqual([FILE]);
    await shell('git commit -qm one && git add -A && git commit -qm two');
    expect(change(FILE)).toEqual({ ...named.change, firstCommit: repo.git('rev-parse', 'HEAD~') });
  });

  it.each([
    ['written', `echo more >> ${FILE}`, 'modified'],
    ['deleted', `rm ${FILE}`, 'deleted'],
  ])('is seen in a file that was %s just after git called it clean', async (_, command, kind) => {
    const { repo } = useClones();
    repo.git('checkout', '-q', '-b', 'mine');
    repo.write(FILE, EDITED);
    repo.commit();
    const { change, shell } = await watch(repo);
    const committed = change(FILE);
    // With this bit set, git answers as it does a moment before the write.
    await shell(`git update-index --assume-unchanged ${FILE}; ${command}`);
    const { edited } = await shell(`git update-index --no-assume-unchanged ${FILE}`);
    expect(edited).toEqual([FILE]);
    expect(change(FILE).kind).toBe(kind);
    expect(change(FILE).digest).not.toBe(committed.digest);
  });

  it('is the same in a checkout with CRLF line ends', async () => {
    const { repo, clone } = useClones();
    const windows = clone('windows', '--config', 'core.autocrlf=true');
    const [unix, crlf] = [await watch(repo), await watch(windows)];
    for (const path of [FILE, 'new.ts']) {
      repo.write(path, EDITED);
      windows.write(path, withCrlf(EDITED));
    }
    await Promise.all([
      unix.worktree.refresh(),
      crlf.worktree.refresh([FILE, 'new.ts', 'src/auth.ts']),
    ]);
    expect(crlf.files()).toEqual(['new.ts', FILE]);
    for (const path of crlf.files()) expect(crlf.change(path)).toEqual(unix.change(path));
  });

  it.each([
    ['-merge', { merge: 'binary' }],
    ['binary', { merge: 'binary' }],
    ['merge=union', { merge: 'union', hunks: HUNKS }],
    ['merge=undefined-driver', { hunks: HUNKS }],
    ['-diff', { hunks: HUNKS }],
  ])('follows the attribute %s as soon as it is set', async (attribute, expected) => {
    const { repo } = useClones();
    repo.write(FILE, EDITED);
    const { shell, change } = await watch(repo);
    await shell(`echo 'db.ts ${attribute}' > src/.gitattributes`);
    const { merge, hunks } = change(FILE);
    expect({ merge, hunks }).toEqual(expected);
  });

  it('has no lines where there are none, or too many', async () => {
    const { repo } = useClones({
      a: 'a\n',
      big: 'b\n',
      link: 'c\n',
      many: numberedLines(2_000),
      mode: 'e\n',
    });
    repo.write('a', 'a\0');
    repo.write('big', 'b\n'.repeat(LIMITS.gradedFileBytes));
    repo.write('many', numberedLines(2_000).replace(/[05]$|2$/gm, 'x'));
    repo.git('rm', '-q', 'link');
    symlinkSync('a', repo.path('link'));
    chmodSync(repo.path('mode'), 0o755);
    execFileSync('mkfifo', [repo.path('pipe')]);
    const { change, files, worktree } = await watch(repo);
    await worktree.refresh(['pipe']);
    expect(files().map((path) => [path, change(path).merge, change(path).hunks])).toEqual([
      ['a', 'binary', undefined],
      ['big', undefined, undefined],
      ['link', 'binary', undefined],
      ['many', undefined, undefined],
      ['mode', undefined, []],
    ]);
    for (const path of ['a', 'big', 'many'])
      expect(change(path).digest).toBe(repo.git('hash-object', path));
  });

  it('says when a deletion is half of a rename', async () => {
    const { repo } = useClones({ moved: 'a\n', edited: numberedLines(50), removed: 'c\n' });
    const { shell, change } = await watch(repo);
    await shell('mv moved there; mv edited here; echo x >> here; rm removed');
    expect(['moved', 'edited', 'removed'].map((path) => change(path).renamed)).toEqual([
      true,
      true,
      undefined,
    ]);
    await shell('rm here');
    expect(change('edited').renamed).toBeUndefined();
  });

  it('is marked generated in lockfiles and linguist-generated files, and named as git spells it', async () => {
    const { repo } = useClones({ '.gitattributes': '*.pb.go linguist-generated\n' });
    const { worktree } = await watch(repo);
    for (const path of ['a/yarn.lock', 'api.pb.go', 'cafe\u0301.go']) repo.write(path, 'x\n');
    await worktree.refresh(['café.go']);
    const generated = [...worktree.work.files].map(([path, file]) => [path, file.generated]);
    expect(Object.fromEntries(generated)).toEqual({
      'a/yarn.lock': true,
      'api.pb.go': true,
      'cafe\u0301.go': false,
    });
  });
});

it('never runs a clean filter, and still tells which filtered files changed', async () => {
  const { repo, at } = useClones({ '.gitattributes': '*.dat filter=upper\n' });
  const ran = at('ran').root;
  repo.git('config', 'filter.upper.clean', 'tr a-z A-Z');
  for (const path of ['same.dat', 'edited.dat']) repo.write(path, 'abc\n');
  repo.commit();
  repo.git('push', '-q');
  repo.git('config', 'filter.upper.clean', `touch ${ran}`);
  repo.git('config', 'filter.upper.required', 'true');
  const { shell, files, change } = await watch(repo);
  await shell('echo xyz > edited.dat');
  expect(files()).toEqual(['edited.dat']);
  expect(change('edited.dat')).toMatchObject({ merge: 'custom' });
  expect(existsSync(ran)).toBe(false);
});

it('starts one git process for a prepared edit, few for a thousand, and no diff for none', async () => {
  const paths = Array.from({ length: 1_000 }, (_, index) => `d${index % 20}/f${index}.ts`);
  const { repo, at } = useClones(
    Object.fromEntries(paths.map((path) => [path, numberedLines(100)])),
  );
  const { worktree, shell, change } = await watch(repo);
  await expect.poll(() => worktree.health().directories).toBe(21);
  await shell('sleep 1');
  const git = execFileSync('sh', ['-c', 'command -v git']).toString().trim();
  const calls = at('calls').root;
  at('bin').write('git', `#!/bin/sh\necho "$@" >> ${calls}\nexec ${git} "$@"\n`);
  chmodSync(at('bin/git').root, 0o755);
  vi.stubEnv('PATH', at('bin').root);
  const commandsOf = async (work: () => Promise<unknown>) => {
    writeFileSync(calls, '');
    await work();
    return (
      readFileSync(calls, 'utf8')
        .replace(/-c \S+ /g, '')
        .match(/^\S+/gm) ?? []
    );
  };

  worktree.prepare([paths[0]]);
  await shell('sleep 1');
  repo.write(paths[0], EDITED);
  expect(await commandsOf(() => worktree.refresh([paths[0]]))).toEqual(['diff-tree']);
  for (const path of paths) repo.write(path, EDITED);
  expect((await commandsOf(() => shell('true'))).length).toBeLessThan(30);
  for (const path of paths) expect(change(path).hunks).toEqual(HUNKS);
  expect(new Set(await commandsOf(() => shell('true')))).toEqual(new Set(['status']));
});
