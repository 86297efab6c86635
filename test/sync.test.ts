import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  mkdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { sync } from '../actions/sync/sync.js';
import { contextOf, stateOf, syncIn } from './support/actions.js';
import { useBranchAndMain } from './support/answers.js';
import { AUTH, changed, check, checkSays, hears, push } from './support/forecast.js';
import { run } from './support/run.js';

const DB = 'src/db.ts';

/** A commit, and staged, unstaged and untracked changes. Main has moved on. */
async function useDirtyBranch(landed: Record<string, string> = { [DB]: changed({ 5: 'main' }) }) {
  const scene = await useBranchAndMain();
  const { repo, land } = scene;
  repo.write(AUTH, changed({ 10: 'committed' }));
  repo.git(
    'commit',
    '-qam',
    'Mine\n\n# Its body',
    '--cleanup=verbatim',
    '--author=Zoë <zoe@example.com>',
    '--date=2020-01-02T03:04:05+05:30',
  );
  repo.write(AUTH, changed({ 10: 'committed', 30: 'staged' }));
  repo.git('add', AUTH);
  repo.write(AUTH, changed({ 10: 'committed', 30: 'staged', 50: 'unstaged' }));
  repo.write('untracked.txt', 'new\n');
  land((server) => {
    for (const [path, text] of Object.entries(landed)) server.write(path, text);
  });
  return scene;
}

it('rebases, keeps each change as it was, and can be undone', async () => {
  const { ana, repo } = await useDirtyBranch();
  const kept = () => [
    repo.git('status', '--porcelain'),
    repo.git('diff'),
    repo.git('diff', '--cached'),
    repo.git('log', '-1', '--format=%an %ae %ai %B'),
    statSync(repo.path(AUTH)).mtimeMs,
  ];
  const [work, before] = [kept(), stateOf(repo)];
  expect(await syncIn(ana, { dryRun: true })).toMatchObject({ result: 'synced', dryRun: true });
  expect(stateOf(repo)).toEqual(before);

  expect(await syncIn(ana)).toEqual({
    result: 'synced',
    onto: 'main',
    how: 'rebase',
    settled: [],
    conflicts: [],
    notes: [],
  });
  expect(repo.git('diff-files', '--name-only')).toBe(AUTH);
  expect(kept()).toEqual(work);
  expect(repo.git('rev-parse', 'HEAD^')).toBe(repo.git('rev-parse', 'origin/main'));
  expect(repo.git('stash', 'list')).toBe('');
  expect(await hears(ana)).toBe('');
  expect(
    (await ana.machine.status(repo)).sessions.flatMap(({ files }) => files.map(({ path }) => path)),
  ).not.toContain(DB);
  expect(await syncIn(ana)).toMatchObject({ result: 'up-to-date' });

  expect(await syncIn(ana, { action: 'undo' })).toMatchObject({ result: 'undone' });
  expect(stateOf(repo)).toEqual(before);
  expect(await check(ana)).toMatchObject({ ok: true });
});

it('merges commits that are pushed, and brings in an upstream that is ahead first', async () => {
  const { ana, repo, server } = await useDirtyBranch();
  repo.git('push', '-q', 'origin', 'mine');
  const pushed = repo.git('rev-parse', 'HEAD');
  expect(await syncIn(ana)).toMatchObject({ result: 'synced', how: 'merge' });
  expect(repo.git('rev-parse', 'HEAD^1')).toBe(pushed);
  await syncIn(ana, { action: 'undo' });

  server.git('fetch', '-q');
  server.git('switch', '-q', 'mine');
  server.write('theirs.txt', 'theirs\n');
  server.commit();
  server.git('push', '-q');
  expect(await syncIn(ana, { fetch: true })).toMatchObject({
    onto: 'origin/mine',
    how: 'fast-forward',
  });
  expect(await syncIn(ana, { how: 'rebase' })).toMatchObject({ onto: 'main', how: 'rebase' });
  // The upstream now has only the old versions of its commits.
  expect(await syncIn(ana)).toMatchObject({ result: 'up-to-date', onto: 'main' });
});

it.each([
  ['rebase', false],
  ['merge', true],
])(
  'asks what to do about commits that a force-push took off the upstream: %s',
  async (how, isKept) => {
    const { ana, repo, server } = await useDirtyBranch();
    repo.write('dropped.txt', 'dropped\n');
    repo.git('add', 'dropped.txt');
    repo.git('commit', '-qm', 'Dropped', 'dropped.txt');
    repo.git('push', '-qu', 'origin', 'mine');
    server.git('fetch', '-q');
    server.git('switch', '-qc', 'mine', 'origin/mine~');
    server.write('theirs.txt', 'theirs\n');
    server.commit();
    server.git('push', '-qf', 'origin', 'mine');
    expect((await syncIn(ana, { fetch: true })).cause.message).toContain('A force-push');
    expect(await syncIn(ana, { how })).toMatchObject({ result: 'synced', onto: 'origin/mine' });
    expect(Object.hasOwn(stateOf(repo).files, 'dropped.txt')).toBe(isKept);
  },
);

it("leaves a stranger's branch of the same name alone", async () => {
  const { ana, server } = await useDirtyBranch();
  push(server, 'mine', { 'stranger.txt': '' });
  expect(await syncIn(ana, { fetch: true })).toMatchObject({ result: 'synced', onto: 'main' });
});

it('signs where the user signs', async () => {
  const { ana, repo, world } = await useDirtyBranch();
  const signer = join(world.root, 'sign');
  const signature = '-----BEGIN PGP SIGNATURE-----\\nmade up\\n-----END PGP SIGNATURE-----\\n';
  writeFileSync(
    signer,
    `#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\nprintf -- '${signature}'\n`,
    { mode: 0o700 },
  );
  repo.git('config', 'commit.gpgSign', 'true');
  repo.git('config', 'gpg.program', signer);
  await syncIn(ana);
  expect(repo.git('cat-file', 'commit', 'HEAD')).toContain('gpgsig -----BEGIN');
});

describe('a conflict', () => {
  const landed = { [AUTH]: changed({ 10: 'main', 50: 'main' }) };

  it('changes nothing, and is settled step by step in the files', async () => {
    const { ana, repo } = await useDirtyBranch(landed);
    const before = stateOf(repo);
    const { code, stdout } = await ana.machine.runi(['sync', '--json'], repo.root);
    const hunks = [{ line: 10, base: 'line 10\n', yours: 'committed\n', theirs: 'main\n' }];
    expect([code, JSON.parse(stdout).conflicts]).toEqual([
      1,
      [{ path: AUTH, reason: 'contents', hunks, theirTask: 'Change' }],
    ]);
    expect(stateOf(repo)).toEqual(before);

    expect(await syncIn(ana, { action: 'edit' })).toMatchObject({
      result: 'conflicts',
      editing: true,
    });
    expect(repo.read(AUTH)).toMatch(
      /<<<<<<< yours\ncommitted\n\|{7} .*\nline 10\n=======\nmain\n>>>>>>> main\n/,
    );
    expect(repo.git('status', '--porcelain')).toContain(`UU ${AUTH}`);
    expect((await check(ana)).ok).toBe(false);
    expect((await ana.machine.runi(['doctor'], repo.root)).stdout).toContain('A sync waits');
    expect((await syncIn(ana)).cause.message).toContain('A sync waits');
    repo.write(AUTH, changed({ 10: 'both\n=======', 50: 'main' }));
    expect((await syncIn(ana, { action: 'continue' })).cause.message).toBe(
      `"${AUTH}" still has a conflict marker.`,
    );

    repo.write(AUTH, changed({ 10: 'both', 50: 'main' }));
    expect(await syncIn(ana, { action: 'continue' })).toMatchObject({
      editing: true,
      conflicts: [{ hunks: [{ yours: 'unstaged\n' }] }],
    });
    repo.write(AUTH, changed({ 10: 'both', 30: 'staged', 50: 'both' }));
    expect(await syncIn(ana, { action: 'continue' })).toMatchObject({
      result: 'synced',
      how: 'rebase',
    });
    expect(repo.git('status', '--porcelain', '--branch')).toBe(
      `## mine\nMM ${AUTH}\n?? untracked.txt`,
    );
    expect(`${repo.git('show', `HEAD:${AUTH}`)}\n`).toBe(changed({ 10: 'both', 50: 'main' }));
    expect(`${repo.git('show', `:${AUTH}`)}\n`).toBe(
      changed({ 10: 'both', 30: 'staged', 50: 'main' }),
    );
    expect(await check(ana)).toMatchObject({ ok: true, findings: [] });

    await syncIn(ana, { action: 'undo' });
    expect(stateOf(repo)).toEqual(before);
  });

  it('can be given up halfway, and what was typed is kept in a commit', async () => {
    const { ana, repo } = await useDirtyBranch(landed);
    const before = stateOf(repo);
    await syncIn(ana, { action: 'edit' });
    repo.write(AUTH, 'half done\n');
    const { notes } = await syncIn(ana, { action: 'undo' });
    expect(stateOf(repo)).toEqual(before);
    expect(repo.git('show', `${/commit (\w+)/.exec(notes[0])[1]}:${AUTH}`)).toBe('half done');
  });

  describe('while it waits in the files', () => {
    /** The commit that stops has another file too. */
    async function useStopped() {
      const scene = await useDirtyBranch(landed);
      const { ana, repo } = scene;
      repo.write('feature.txt', 'feature\n');
      repo.git('add', 'feature.txt');
      repo.git('commit', '-q', '--amend', '--no-edit', '--only', 'feature.txt');
      const before = stateOf(repo);
      await syncIn(ana, { action: 'edit' });
      repo.write(AUTH, changed({ 10: 'settled', 50: 'main' }));
      const shell = (command) => run('sh', ['-c', command], { cwd: repo.root, env: repo.env });
      return { ...scene, before, shell };
    }

    it.each([
      ['git reset --hard', 'has taken changes out'],
      ['git add -u && git stash', 'has taken changes out'],
      ['git reset --hard && echo again >src/auth.ts', 'has taken changes out'],
      ['git switch -f mine', 'HEAD has left'],
      ['git switch -f --detach mine', 'HEAD has left'],
    ])('is not continued after %s, and an undo returns all', async (command, cause) => {
      const { ana, repo, before, shell } = await useStopped();
      expect((await shell(command)).code).toBe(0);
      const refused = await syncIn(ana, { action: 'continue' });
      expect(refused.cause?.message).toContain(cause);
      expect(await syncIn(ana, { action: 'undo' })).toMatchObject({ result: 'undone' });
      expect(stateOf(repo)).toEqual(before);
    });

    it.each([
      'git commit -qam Settled && git switch mine',
      'git add -u && git switch -c other',
      'git branch -m mine renamed',
      'git branch -f mine origin/main',
      'git worktree add ../other mine',
    ])('is continued by the command that it advises after %s', async (command) => {
      const { ana, repo, shell } = await useStopped();
      expect((await shell(command)).code).toBe(0);
      const { cause } = await syncIn(ana, { action: 'continue' });
      expect((await shell(/git .*?(?=\. To|$)/.exec(cause.fix)[0])).code).toBe(0);
      // The unstaged edit has a conflict of its own.
      expect(await syncIn(ana, { action: 'continue' })).toMatchObject({ editing: true });
      expect(repo.git('show', 'HEAD:feature.txt', `HEAD:${AUTH}`)).toMatch(/^feature\n.*settled/s);
    });

    it('is continued without what was taken out on purpose', async () => {
      const { ana, repo, shell } = await useStopped();
      await shell('git rm -f feature.txt && git checkout mine -- src/auth.ts && git add -u');
      expect(await syncIn(ana, { action: 'continue' })).toMatchObject({ result: 'synced' });
      expect(repo.git('ls-files', 'feature.txt')).toBe('');
    });

    it('is not undone under a branch that has a new commit, which its advice keeps', async () => {
      const { ana, repo, before, shell } = await useStopped();
      await shell(
        'git switch -f mine && echo later >later.txt && git add later.txt && git commit -m Later',
      );
      const later = repo.git('rev-parse', 'HEAD');
      const { cause } = await syncIn(ana, { action: 'undo' });
      expect((await shell(/git .*/.exec(cause.fix)[0])).code).toBe(0);
      expect(await syncIn(ana, { action: 'undo' })).toMatchObject({ result: 'undone' });
      expect(stateOf(repo)).toEqual(before);
      expect(repo.git('branch', '--contains', later)).toContain('mine-');
    });
  });

  it('on a hidden file is not named', async () => {
    const { ana, repo, land } = await useBranchAndMain({ '.env.example': 'A=1\n' });
    land((server) => server.write('.env.example', 'A=2\n'));
    repo.write('.env.example', 'A=secret\n');
    const answer = await syncIn(ana);
    expect(answer.result).toBe('conflicts');
    expect(JSON.stringify(answer)).not.toMatch(/env|secret/);
  });
});

it('leaves a person to sync under the one agent of a checkout only between its turns', async () => {
  const { ana, repo } = await useDirtyBranch();
  const person = { machine: ana.machine, repo };
  await ana.session.prompt();
  await ana.session.edit('README.md', 'edited\n');
  expect((await syncIn(person)).cause.message).toContain('Another live session');
  await ana.session.hook('Stop');
  expect(await syncIn(person)).toMatchObject({ result: 'synced' });
});

it.each([
  ['a binary file', '', 'mine\0', 'theirs\0'],
  ['a file that this side deleted', '', undefined, 'theirs\n'],
  [
    'a file whose merge driver keeps one side',
    'file merge=ours\n',
    changed({ 5: 'mine' }),
    changed({ 50: 'theirs' }),
  ],
])('asks for a choice on %s, which has no markers', async (_, attributes, mine, theirs) => {
  const { ana, repo, land } = await useBranchAndMain({
    file: changed({}),
    '.gitattributes': attributes,
  });
  repo.git('config', 'merge.ours.driver', 'true');
  if (mine) repo.write('file', mine);
  else rmSync(repo.path('file'));
  repo.commit();
  land((server) => server.write('file', theirs));
  const { conflicts } = await syncIn(ana, { action: 'edit' });
  expect(conflicts.map(({ path, deletedBy }) => [path, deletedBy])).toEqual([
    ['file', mine ? undefined : 'you'],
  ]);
  expect((await syncIn(ana, { action: 'continue' })).cause.message).toContain('has no markers');
  repo.git('add', 'file');
  expect(await syncIn(ana, { action: 'continue' })).toMatchObject({ result: 'synced' });
  expect(repo.read('file')).toBe(mine ?? theirs);
});

it('does not go ahead on a trial of files that have changed since', async () => {
  const { ana, repo } = await useDirtyBranch({ [DB]: changed({ 5: 'main' }) });
  const head = repo.git('rev-parse', 'HEAD');
  const run = `echo saved >'${repo.path('untracked.txt')}'`;
  expect(await syncIn(ana, { try: true, run })).toMatchObject({
    result: 'refused',
    cause: { message: 'The worktree has changed during the trial.' },
  });
  expect(repo.git('rev-parse', 'HEAD')).toBe(head);
  expect(await syncIn(ana, { try: true, run })).toMatchObject({ result: 'synced' });
});

it('refuses, names the cause and changes nothing', async () => {
  const { ana, repo } = await useDirtyBranch({
    [DB]: changed({ 5: 'main' }),
    'build/out.txt': 'main\n',
  });
  const gitFile = (name: string) => repo.path(`.git/${name}`);
  const refuses = async (cause: string, options = {}) => {
    const before = stateOf(repo);
    expect(await syncIn(ana, options)).toMatchObject({
      result: 'refused',
      cause: { message: expect.stringContaining(cause) },
    });
    expect(stateOf(repo)).toEqual(before);
  };
  await refuses('no sync to undo', { action: 'undo' });
  await refuses('does not pass a trial (breaks)', {
    try: true,
    run: '! { test -e untracked.txt && test -e build/out.txt; }',
  });
  await refuses('no session, and no branch', { onto: 'nobody' });

  for (const [name, cause] of Object.entries({
    MERGE_HEAD: 'A merge is under way',
    BISECT_LOG: 'A bisect',
    'rebase-merge': 'A rebase',
    'index.lock': 'The index is locked',
  })) {
    writeFileSync(gitFile(name), 'x');
    await refuses(cause);
    rmSync(gitFile(name));
  }

  repo.write('build/out.txt', 'mine\n');
  await refuses('"build/out.txt" is untracked or ignored');
  await refuses('"build/out.txt" is untracked or ignored', { dryRun: true });
  writeFileSync(gitFile('info/exclude'), 'build\n');
  await refuses('A file that Runi may not name is untracked or ignored');
  rmSync(repo.path('build'), { recursive: true });
  mkdirSync(`${repo.root}-outside`);
  symlinkSync(`${repo.root}-outside`, repo.path('build'));
  await refuses('would be overwritten');
  rmSync(repo.path('build'));

  repo.git('update-index', '--assume-unchanged', DB);
  repo.write(DB, 'local\n');
  await refuses(`"${DB}" has changed`);
  repo.git('update-index', '--no-assume-unchanged', DB);
  repo.git('checkout', DB);

  const sibling = await ana.machine.session(repo);
  await sibling.edit('README.md', 'sibling\n');
  await refuses('Another live session');
  await sibling.end();

  expect(await syncIn(ana)).toMatchObject({ result: 'synced' });
  repo.write(DB, 'edited since\n');
  await refuses(`"${DB}" has been edited since the sync`, { action: 'undo' });
  rmSync(repo.path(DB));
  repo.write('README.md', 'edited since\n');
  expect(await syncIn(ana, { action: 'undo' })).toMatchObject({ result: 'undone' });
  expect([repo.read('README.md'), repo.read(DB)]).toEqual(['edited since\n', changed({})]);
});

it.each([
  [
    'an unstaged edit that main moves there',
    'sed -i 3s/.*/mine/ in/a',
    'mv in/a out/a',
    'outside the sparse',
  ],
  [
    'a conflict',
    'sed -i 3s/.*/mine/ out/c; git commit -qam Mine',
    'sed -i 3s/.*/main/ out/c',
    'outside the sparse',
  ],
  [
    'a conflict with a deletion',
    'echo mine >>out/c; git commit -qam Mine',
    'rm out/c',
    'outside the sparse',
  ],
  ['an untracked file', 'echo mine >out/new', 'echo main >out/new', 'would be overwritten'],
])('refuses to lose %s, outside a sparse checkout', async (_, mine, main, cause) => {
  const { ana, repo, land } = await useBranchAndMain({ 'in/a': changed({}), 'out/c': 'c\nc\nc\n' });
  await ana.session.shell(`${mine}; git sparse-checkout set in`);
  land((server) => execFileSync('sh', ['-c', main], { cwd: server.root }));
  const before = stateOf(repo);
  const refusal = { result: 'refused', cause: { message: expect.stringContaining(cause) } };
  expect(await syncIn(ana, { action: 'edit' })).toMatchObject(refusal);
  expect(stateOf(repo)).toEqual(before);
});

it('is not undone while the sparse checkout is another than before', async () => {
  const { ana, repo, land } = await useBranchAndMain({ 'in/a': 'a\n', 'out/b': 'b\n' });
  repo.git('sparse-checkout', 'set', 'in');
  land((server) => server.write('out/b', 'main\n'));
  await syncIn(ana);
  repo.git('sparse-checkout', 'disable');
  const cause = { message: expect.stringContaining('sparse checkout') };
  expect(await syncIn(ana, { action: 'undo' })).toMatchObject({ result: 'refused', cause });
  repo.git('sparse-checkout', 'set', 'in');
  expect(await syncIn(ana, { action: 'undo' })).toMatchObject({ result: 'undone' });
  expect(repo.git('status', '--short')).toBe('');
});

it('swaps a file and a folder only where nothing but empty folders is in the way', async () => {
  const { ana, repo, land } = await useBranchAndMain({
    file: 'a',
    'folder/inner': 'b',
    other: 'c',
  });
  mkdirSync(repo.path('folder/empty'));
  const before = stateOf(repo);
  land((main) => {
    main.git('rm', '-qr', 'file', 'folder');
    for (const path of ['file/inner', 'folder', 'other']) main.write(path, 'new');
  });
  expect(await syncIn(ana)).toMatchObject({ result: 'synced' });

  repo.write('file/notes', 'mine');
  const synced = stateOf(repo);
  expect((await syncIn(ana, { action: 'undo' })).cause?.message).toContain('"file/notes"');
  expect(stateOf(repo)).toEqual(synced);
  rmSync(repo.path('file/notes'));
  mkdirSync(repo.path('file/empty'));
  expect(await syncIn(ana, { action: 'undo' })).toMatchObject({ result: 'undone' });
  expect(stateOf(repo)).toEqual(before);
});

it.each([
  ['leaves out', 'grep -v output', 'cat', 'refused'],
  ['gives back', 'tr a-z A-Z', 'tr A-Z a-z', 'synced'],
])(
  'replaces an edited file only if its filter stores all: %s',
  async (_, clean, smudge, result) => {
    const stored = (lines) => (result === 'synced' ? changed(lines).toUpperCase() : changed(lines));
    const { ana, repo, land } = await useBranchAndMain({ notebook: stored({}) });
    repo.write('.git/info/attributes', 'notebook filter=strip\n');
    repo.git('config', 'filter.strip.clean', clean);
    repo.git('config', 'filter.strip.smudge', smudge);
    repo.write('notebook', `${changed({ 10: 'mine' })}output\n`);
    land((main) => main.write('notebook', stored({ 50: 'main' })));
    expect(await syncIn(ana)).toMatchObject({ result });
    expect(repo.read('notebook')).toContain('output');
  },
);

it('carries the deletion of a folder whose place a link has taken', async () => {
  const { ana, repo, land } = await useBranchAndMain({ 'old/a': 'a\n' });
  await ana.session.shell('mv old new && ln -s new old');
  const before = repo.git('status', '--short');
  land((server) => server.write('other.txt', 'main'));
  expect(await syncIn(ana)).toMatchObject({ result: 'synced' });
  expect(repo.git('status', '--short')).toBe(before);
});

it('lands six branches that each add a changelog line, an import and a dependency', async () => {
  const manifest = (names: string[]) =>
    `${JSON.stringify({ type: 'module', dependencies: Object.fromEntries(names.map((name) => [name, '1'])) }, null, 2)}\n`;
  const lock = `sed -n 's/^    "\\(.*\\)": .*/\\1/p' package.json >deps.lock`;
  const filesOf = (...names: string[]) => ({
    'CHANGELOG.md': `# Changes\n\n${names.map((name) => `- ${name}\n`).join('')}- first\n`,
    'main.js': `import base from './base.js';\n${names.map((name) => `import ${name} from './${name}.js';\n`).join('')}\nconsole.log(base);\n`,
    'package.json': manifest(['base', ...names]),
    'deps.lock': ['base', ...names, ''].join('\n'),
    ...Object.fromEntries(
      ['base', ...names].map((name) => [`${name}.js`, `export default '${name}';\n`]),
    ),
  });
  const { ana, repo, server } = await useBranchAndMain({
    ...filesOf(),
    '.runi.json': JSON.stringify({ regenerate: { 'deps.lock': lock } }),
  });
  const names = ['m', 'c', 'x', 'd', 'z', 'k'];
  for (const name of names) {
    repo.git('switch', '-qc', name, 'origin/main');
    for (const [path, text] of Object.entries({
      ...filesOf(name),
      [`migrations/002_${name}.sql`]: '',
    }))
      repo.write(path, text);
    repo.commit(name);
  }
  for (const [place, name] of names.entries()) {
    repo.git('switch', '-q', name);
    if (place === 1) {
      expect(await syncIn(ana, { fetch: true })).toMatchObject({
        result: 'conflicts',
        conflicts: [{ path: 'deps.lock' }],
      });
      await ana.machine.runi(['try', '--allow'], repo.root);
    }
    const { result, settled, notes } = await syncIn(ana, { fetch: true });
    expect(result).toBe(place === 0 ? 'up-to-date' : 'synced');
    if (place === 1) {
      expect(settled.map(({ how }) => how)).toEqual([
        'both-added',
        'imports',
        'by-key',
        'regenerated',
      ]);
      expect(notes).toEqual([expect.stringContaining('"migrations/002_c.sql" has the number of')]);
    }
    repo.git('push', '-q', 'origin', `${name}:main`);
  }
  server.git('pull', '-q');
  const sorted = ['base', ...names].sort();
  expect([server.read('package.json'), server.read('deps.lock')]).toEqual([
    manifest(sorted),
    `${sorted.join('\n')}\n`,
  ]);
  for (const path of ['CHANGELOG.md', 'main.js'] as const)
    expect(server.read(path)).toBe(filesOf(...names.toReversed())[path]);
  expect(
    await run(process.execPath, ['main.js'], { cwd: server.root, env: server.env }),
  ).toMatchObject({ code: 0, stdout: 'base\n' });
});

/** Main and the worktree have a new package each. */
async function useNewPackages() {
  const { ana, repo, land } = await useBranchAndMain({
    '.runi.json': JSON.stringify({ regenerate: { 'deps.lock': 'ls packages >deps.lock' } }),
    'packages/base': '',
    'deps.lock': 'base\n',
  });
  await ana.machine.runi(['try', '--allow'], repo.root);
  repo.write('packages/mine', '');
  land((main) => {
    main.write('packages/theirs', '');
    main.write('deps.lock', 'base\ntheirs\n');
  });
  return { ana, repo, land };
}

it.each([
  ['untracked', ['status']],
  ['only meant to be added', ['add', '-N', 'packages/mine']],
  ['untracked beside a staged lockfile', ['add', 'deps.lock']],
])('makes a lockfile anew with a package that is %s', async (_, command) => {
  const { ana, repo } = await useNewPackages();
  repo.write('packages/secret.pem', '');
  repo.write('deps.lock', 'base\nmine\n');
  repo.git(...command);
  const status = repo.git('status', '--porcelain');
  expect(await syncIn(ana)).toMatchObject({ result: 'synced' });
  expect(repo.read('deps.lock')).toBe('base\nmine\ntheirs\n');
  expect(repo.git('status', '--porcelain')).toBe(status);
});

it('keeps an untracked package out of a staged lockfile that lacked it', async () => {
  const { ana, repo } = await useNewPackages();
  repo.write('deps.lock', 'base\nmine\n');
  repo.git('add', '-A');
  repo.write('packages/new', '');
  repo.write('deps.lock', 'base\nmine\nnew\n');
  expect(await syncIn(ana)).toMatchObject({ result: 'synced' });
  expect(repo.git('show', ':deps.lock')).toBe('base\nmine\ntheirs');
  expect(repo.read('deps.lock')).toBe('base\nmine\nnew\ntheirs\n');
});

describe('an update that only your lockfile has', () => {
  const lockOf = (version: number, ...added: string[]) =>
    `${JSON.stringify({ a: version, b: 1, c: 1, d: 1, ...Object.fromEntries(added.map((name) => [name, 1])) }, null, 1)}\n`;

  async function synced(command: string) {
    const { ana, repo, land } = await useBranchAndMain({
      '.runi.json': JSON.stringify({ regenerate: { 'deps.lock': command } }),
      'deps.lock': lockOf(1),
    });
    await ana.machine.runi(['try', '--allow'], repo.root);
    repo.write('deps.lock', lockOf(2, 'mine'));
    land((main) => main.write('deps.lock', lockOf(1, 'theirs')));
    const { notes } = await syncIn(ana);
    return [repo.read('deps.lock'), notes.join().includes('Redo any update')];
  }

  it('is in the file that the command starts from', async () => {
    expect(await synced('true')).toEqual([lockOf(2, 'theirs'), false]);
  });

  it('goes where the command refuses that file, and that is said', async () => {
    expect(await synced('! grep -q 2 deps.lock')).toEqual([lockOf(1, 'theirs'), true]);
  });
});

describe('a lockfile that conflicts beside another file', () => {
  async function useStopped(isCommitted: boolean) {
    const { ana, repo, land } = await useNewPackages();
    repo.write('deps.lock', 'base\nmine\n');
    repo.write('packages/base', 'mine\n');
    if (isCommitted) repo.commit();
    land((main) => main.write('packages/base', 'main\n'));
    const before = stateOf(repo);
    expect(await syncIn(ana, { action: 'edit' })).toMatchObject({ editing: true });
    return { ana, repo, before };
  }

  it.each([true, false])(
    'is made anew once that is settled (committed: %s)',
    async (isCommitted) => {
      const { ana, repo, before } = await useStopped(isCommitted);
      expect((await syncIn(ana, { action: 'continue' })).cause.message).toContain('packages/base');
      repo.write('packages/base', 'both\n');
      expect(await syncIn(ana, { action: 'continue' })).toMatchObject({
        result: 'synced',
        settled: [{ path: 'deps.lock', how: 'regenerated' }],
      });
      expect(repo.read('deps.lock')).toBe('base\nmine\ntheirs\n');
      expect(repo.git('show', 'HEAD:deps.lock')).toBe(
        isCommitted ? 'base\nmine\ntheirs' : 'base\ntheirs',
      );
      expect(await syncIn(ana, { action: 'undo' })).toMatchObject({ result: 'undone' });
      expect(stateOf(repo)).toEqual(before);
    },
  );

  it('is made anew unattended too', async () => {
    const { ana, repo } = await useStopped(true);
    repo.write('packages/base', 'both\n');
    await sync({ ...contextOf(ana), isUnattended: true }, { action: 'continue' });
    expect(repo.git('show', 'HEAD:deps.lock')).toBe('base\nmine\ntheirs');
  });

  it('stays as the user has written it', async () => {
    const { ana, repo } = await useStopped(true);
    repo.write('packages/base', 'both\n');
    repo.write('deps.lock', `${repo.read('deps.lock')}half done\n`);
    expect((await syncIn(ana, { action: 'continue' })).cause.message).toContain('deps.lock');
    repo.write('deps.lock', 'by hand\n');
    expect(await syncIn(ana, { action: 'continue' })).toMatchObject({
      result: 'synced',
      settled: [],
    });
    expect(repo.git('show', 'HEAD:deps.lock')).toBe('by hand');
  });
});

it.each([
  ['--ours', 'mine', 'uncommitted'],
  ['--ours', 'mine', 'committed'],
  ['--theirs', 'main', 'uncommitted'],
  ['--theirs', 'main', 'committed'],
])('keeps the lines that merge when git checkout %s takes %s, %s', async (side, taken, state) => {
  const { ana, repo, land } = await useBranchAndMain();
  repo.write(AUTH, changed({ 10: 'mine', 30: 'only mine' }));
  if (state === 'committed') repo.commit();
  land((main) => {
    main.write(AUTH, changed({ 10: 'main', 50: 'only main' }));
    chmodSync(main.path(AUTH), 0o755);
  });
  await syncIn(ana, { action: 'edit' });
  repo.git('checkout', side, AUTH);
  expect((await syncIn(ana, { action: 'continue' })).result).toBe('synced');
  expect(repo.read(AUTH)).toBe(changed({ 10: taken, 30: 'only mine', 50: 'only main' }));
  expect(repo.git('ls-files', '-s', AUTH)).toMatch(/^100755/);
});

it('commits no file that was untracked, or ignored by a rule which it has set aside', async () => {
  const { ana, repo, land } = await useBranchAndMain();
  repo.write(AUTH, changed({ 10: 'mine' }));
  repo.commit();
  const ignored = ['local.json', 'cache/a/b'];
  repo.write('.gitignore', 'local.json\ncache\n');
  for (const path of ignored) repo.write(path, 'private\n');
  repo.commit();
  repo.write('notes.txt', 'untracked\n');
  land((main) => main.write(AUTH, changed({ 10: 'main' })));
  await syncIn(ana, { action: 'edit', how: 'rebase' });
  repo.git('checkout', '--ours', AUTH);
  repo.write('helper.txt', 'made to settle it\n');
  repo.git('add', '-A');
  const { result, notes } = await syncIn(ana, { action: 'continue' });
  expect([result, notes.join()]).toEqual(['synced', expect.stringContaining('3 staged files')]);
  expect(repo.git('log', '--format=%h', '--', 'notes.txt', ...ignored)).toBe('');
  expect(ignored.map((path) => repo.read(path))).toEqual(['private\n', 'private\n']);
  expect(repo.git('ls-files', 'helper.txt')).toBe('helper.txt');
});

it('undoes a sync whose binary and deleted files were settled their way', async () => {
  const { ana, repo, land } = await useBranchAndMain({ 'gone.txt': 'base\n', 'x.bin': '\0base' });
  repo.write('gone.txt', 'mine\n');
  repo.write('x.bin', '\0mine');
  land((main) => {
    main.git('rm', '-q', 'gone.txt');
    main.write('x.bin', '\0main');
  });
  const before = stateOf(repo);
  await syncIn(ana, { action: 'edit' });
  repo.git('rm', '-qf', 'gone.txt');
  repo.git('checkout', '--theirs', 'x.bin');
  expect((await syncIn(ana, { action: 'continue' })).result).toBe('synced');
  expect((await syncIn(ana, { action: 'undo' })).result).toBe('undone');
  expect(stateOf(repo)).toEqual(before);
});

it('does not go on with markers in a file that was renamed meanwhile', async () => {
  const { ana, repo } = await useDirtyBranch({ [AUTH]: changed({ 10: 'main' }) });
  await syncIn(ana, { action: 'edit' });
  renameSync(repo.path(AUTH), repo.path('src/login.ts'));
  repo.git('add', '-A');
  const { cause } = await syncIn(ana, { action: 'continue' });
  expect(cause.message).toBe('"src/login.ts" still has a conflict marker.');
});

it('advises no second sync while one waits', async () => {
  const { ana } = await useDirtyBranch({ [AUTH]: changed({ 10: 'main' }) });
  expect(await checkSays(ana)).toContain('with: runi sync');
  await syncIn(ana, { action: 'edit' });
  const { findings } = await check(ana);
  expect(findings.map(({ advice }) => advice).join('\n')).toContain('runi sync --continue');
});

it('keeps the permissions of a file that it replaces', async () => {
  const { ana, repo } = await useDirtyBranch();
  chmodSync(repo.path(DB), 0o600);
  expect((await syncIn(ana)).result).toBe('synced');
  expect([repo.read(DB), statSync(repo.path(DB)).mode & 0o777]).toEqual([
    changed({ 5: 'main' }),
    0o600,
  ]);
});

it('says which side is ours in a rebase, and names a commit that is dropped', async () => {
  const { ana, repo, land } = await useBranchAndMain();
  repo.write(AUTH, changed({ 10: 'mine' }));
  repo.commit();
  const commit = repo.git('rev-parse', '--short=7', 'HEAD');
  land((main) => main.write(AUTH, changed({ 10: 'main' })));
  expect((await syncIn(ana, { action: 'edit' })).notes.join()).toContain('--ours gives your');
  repo.git('checkout', '--ours', AUTH);
  expect(repo.read(AUTH)).toBe(changed({ 10: 'mine' }));
  repo.git('checkout', '--theirs', AUTH);
  expect((await syncIn(ana, { action: 'continue' })).notes).toEqual([
    expect.stringMatching(`Your commit ${commit}\\w* is dropped`),
  ]);
});

it.each(['true', 'git add moved.ts', `git add ${AUTH}`])(
  "has a move staged first, so that main's change follows it (after: %s)",
  async (staging) => {
    const { ana, repo, land } = await useBranchAndMain();
    await ana.session.shell(`mv ${AUTH} moved.ts && ${staging}`);
    land((main) => main.write(AUTH, changed({ 10: 'main' })));
    const { cause } = await syncIn(ana, { action: 'edit' });
    expect(cause?.message).toContain('a move that is not staged');
    repo.git('add', '-A');
    expect(await syncIn(ana)).toMatchObject({ result: 'synced' });
    expect(repo.read('moved.ts')).toBe(changed({ 10: 'main' }));
  },
);

it('gives the conflict of a moved empty file, which git does not follow', async () => {
  const { ana, land } = await useBranchAndMain({ 'api/__init__.py': '' });
  await ana.session.shell('git mv api web && echo notes >untracked');
  land((main) => main.write('api/__init__.py', 'x = 1\n'));
  expect((await syncIn(ana)).result).toBe('conflicts');
});
