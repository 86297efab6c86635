import { mkdirSync, symlinkSync } from 'node:fs';
import { describe, expect, it, vi } from 'vitest';
import { located, useClones, watch } from '../../test/support/watched.js';
import { PrivacyRules } from './rules.js';

function usePrivacy() {
  const clones = useClones();
  const privacy = new PrivacyRules(located(clones.repo), clones.home);
  const hidden = async (...paths: string[]) => [...(await privacy.hidden(paths))].sort();
  return { ...clones, privacy, hidden };
}

describe('a path is hidden', () => {
  it('by each kind of rule, which is named', async () => {
    const { repo, at, home, privacy, hidden } = usePrivacy();
    repo.write('src/.gitignore', '*.gen.ts\n');
    repo.write('.git/info/exclude', 'notes\n');
    repo.write('.runi-ignore', '# comment\nplans/\n');
    at('.config/git').write('ignore', '*.bak\n');
    at('.runi').write('ignore', '*.mine\n');
    const paths = ['a.bak', 'a.mine', 'deep/.env.local', 'notes', 'plans/q3.md', 'src/a.gen.ts'];
    expect(await hidden(...paths, 'a.gen.ts', 'src/db.ts', '')).toEqual(paths);
    expect(await privacy.explain('src/a.gen.ts')).toBe('"*.gen.ts" on line 1 of src/.gitignore');
    expect(await privacy.explain('plans/q3.md')).toBe(
      `"plans/" on line 2 of ${repo.path('.runi-ignore')}`,
    );
    expect(await privacy.explain('a.mine')).toBe(`"*.mine" on line 1 of ${home.ignoreFile}`);
    expect(await privacy.explain('KEY.PEM')).toBe(
      `"*.pem" in Runi's built-in patterns for secrets`,
    );
    expect(await privacy.explain('src/db.ts')).toBeUndefined();
  });

  it.each([false, true])(
    'as git would read the same file, with ignorecase %s',
    async (ignoreCase) => {
      const rules =
        '\ufefffirst.txt\r\n*.log  \r\n!keep.log\r\nspace\\ \r\n/top/\r\n\\#hash\r\ndir/\r\n!dir/in.txt\r\na/**/z.c\r\n[xy].md\r\ncafé.txt\r\n lead\r\nfoo**/bar.c';
      const paths = [
        'first.txt',
        'a/b.log',
        'B.LOG',
        'keep.log',
        'space ',
        'top/a.c',
        'a/top/a.c',
        '#hash',
        'dir/in.txt',
        'a/z.c',
        'a/b/c/z.c',
        'x.md',
        'z.md',
        'café.txt',
        ' lead',
        'lead',
        'foox/bar.c',
        '...',
        ':(x).c',
      ];
      const { repo, mate, home, hidden } = usePrivacy();
      for (const clone of [repo, mate]) clone.git('config', 'core.ignorecase', String(ignoreCase));
      repo.write('.runi-ignore', rules);
      mate.write('.gitignore', rules);
      const byGit = await new PrivacyRules(located(mate), home).hidden(paths);
      expect(byGit.size).toBe(ignoreCase ? 13 : 12);
      expect(await hidden(...paths)).toEqual([...byGit].sort());
    },
  );

  it("whatever another file's negation says", async () => {
    const { repo, at, hidden } = usePrivacy();
    at('.runi').write('ignore', 'mine.txt\n');
    repo.write('.runi-ignore', '!mine.txt\n!.env\n!out.txt\n');
    repo.write('.gitignore', 'out.txt\n!mine.txt\n');
    expect(await hidden('.env', 'mine.txt', 'out.txt')).toHaveLength(3);
  });

  it('when it is a pattern or a directory that a rule covers', async () => {
    const { repo, hidden } = usePrivacy();
    repo.write('.runi-ignore', 'secrets/\n');
    repo.write('.gitignore', 'build/\n');
    repo.write('bin/build', '');
    const paths = ['build', 'build/**', 'secrets', 'secrets/**', 'secrets/*.md'];
    expect(await hidden(...paths, 'bin/build', 'src', 'src/**', '**')).toEqual(paths);
  });

  it('when git cannot judge it, which spoils no other verdict', async () => {
    const { repo, origin, hidden } = usePrivacy();
    symlinkSync('src', repo.path('link'));
    repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', origin, 'lib');
    const fine = [
      'link',
      'lib/a.ts',
      'README.md/a',
      '.git/config',
      'x'.repeat(900),
      '\ud800',
      'a\\b',
    ];
    expect(await hidden('link/a.ts', '../up', ...fine)).toEqual(['../up']);
  });

  it('behind a link, by its own name or by its real one', async () => {
    const { repo, hidden } = usePrivacy();
    repo.write('.gitignore', '*.log\n/src/private/\n');
    repo.write('src/private/a.ts', 'x');
    symlinkSync('src', repo.path('link'));
    const secret = ['link/a.log', 'link/private/a.ts'];
    expect(await hidden('link/db.ts', ...secret)).toEqual(secret);
  });

  it.each([
    ['not a file', (repo) => mkdirSync(repo.path('.runi-ignore'))],
    ['a link to nothing', (repo) => symlinkSync('missing', repo.path('.runi-ignore'))],
    ['not UTF-8', (repo) => repo.write('.runi-ignore', Buffer.from('\ufeffa\n', 'utf16le'))],
    ['not UTF-8', (repo) => repo.write('.runi-ignore', Buffer.from('Verträge/\n', 'latin1'))],
  ])('with all others when a rule file is %s', async (cause, spoil) => {
    const { repo, privacy, hidden } = usePrivacy();
    expect(await hidden('README.md')).toEqual([]);
    spoil(repo);
    expect(await hidden('README.md')).toEqual(['README.md']);
    expect(privacy.unreadable()).toContain(cause);
  });
});

it('hides everything, and says why, past the limit on lines', async () => {
  const { repo, privacy, hidden } = usePrivacy();
  repo.write('.runi-ignore', '*.log\n'.repeat(6_000));
  expect(await hidden('a.ts')).toEqual(['a.ts']);
  expect(privacy.unreadable()).toContain('more than 5000 lines');
});

it('takes a file of exactly 5,000 lines, and names the line of a rule that is too long', async () => {
  const { repo, privacy, hidden } = usePrivacy();
  repo.write('.runi-ignore', '*.log\n'.repeat(5_000));
  expect(await hidden('a.ts', 'a.log')).toEqual(['a.log']);
  repo.write('.runi-ignore', `#${'x'.repeat(40_000)}\n${'?x'.repeat(2_048)}\n*.log\n`);
  expect(await hidden('a.ts', 'a.log')).toEqual(['a.log']);
  repo.write('.runi-ignore', `*.log\n${'x'.repeat(40_000)}\n`);
  expect(await hidden('a.ts')).toEqual(['a.ts']);
  expect(privacy.unreadable()).toContain('line 2 has more than 4096 characters');
});

it('reads rules whose lines end in a carriage return alone', async () => {
  const { repo, hidden } = usePrivacy();
  repo.write('.runi-ignore', '# private\rplans/\r*.log\r');
  expect(await hidden('a.log', 'a.ts', 'plans/q3.md')).toEqual(['a.log', 'plans/q3.md']);
});

it('answers for known paths without git, and hides the rest when git fails', async () => {
  const { repo, privacy, hidden } = usePrivacy();
  repo.write('.gitignore', '*7.ts\n');
  const paths = Array.from({ length: 20_000 }, (_, index) => `d${index % 500}/f${index}.ts`);
  expect((await privacy.hidden(paths)).size).toBe(2_000);
  vi.stubEnv('PATH', repo.root);
  expect((await privacy.hidden(paths)).size).toBe(2_000);
  expect(await hidden('unknown7.tsx')).toEqual(['unknown7.tsx']);
});

it.each(['.runi/ignore', 'api/.runi-ignore', 'api/src/.gitignore', 'api/.git/info/exclude'])(
  'withdraws a file unasked when %s comes to hide it, and restores it as no edit',
  async (file) => {
    const { repo, at } = useClones();
    at('.runi').write('ignore', '');
    const { shell, files, news } = await watch(repo);
    await shell('echo x >> src/db.ts; sleep 0.1');
    at('.').write(file, 'db.ts\n');
    await expect.poll(files).not.toContain('src/db.ts');
    expect(news().departed).toEqual({ 'src/db.ts': 'hidden' });
    at('.').write(file, '');
    await expect.poll(files).toContain('src/db.ts');
    expect(news().edited).not.toContain('src/db.ts');
  },
);

it("applies the main worktree's uncommitted rules in a linked one", async () => {
  const { repo, home } = useClones();
  const privacy = new PrivacyRules(located(repo.worktree('linked')), home);
  expect([...(await privacy.hidden(['plans/q3.md']))]).toEqual([]);
  repo.write('.runi-ignore', 'plans/\n');
  expect([...(await privacy.hidden(['plans/q3.md', 'src/db.ts']))]).toEqual(['plans/q3.md']);
});

it.each(['--no-sparse-index', '--sparse-index', '--no-cone'])(
  'keeps a .gitignore that a sparse checkout with %s takes off the disk',
  async (mode) => {
    const { repo } = useClones({ 'docs/.gitignore': '/plan.md\n', 'src/db.ts': '' });
    const { shell, files, seen } = await watch(repo);
    repo.git('switch', '-qc', 'work');
    for (const path of ['docs/plan.md', 'docs/q3/plan.md', 'plan.md']) repo.write(path, 'x\n');
    await shell('git add -f . && git commit -qm Plans');
    await shell(`git sparse-checkout set ${mode} src`);
    expect(repo.git('ls-files', '-ci', '--exclude-standard')).toBe('docs/plan.md');
    expect(files()).toEqual(['docs/q3/plan.md', 'plan.md']);
    expect(seen.published).not.toContain('docs/plan.md');
  },
);

it.each([
  ['a stash', 'git stash -q'],
  ['a stash of untracked files', 'git stash -qu'],
  ['a switch', 'git add -A && git commit -qm Rules && git switch -q main'],
])('keeps the rules that %s takes out of .gitignore files', async (_, command) => {
  const { repo } = useClones({
    '.gitignore': '*.log\n',
    'logs/.gitignore': '!*.log\n',
    'fixture.csv': '',
  });
  const { shell, seen, files } = await watch(repo);
  await shell('git switch -qc work && echo "*.csv" >>.gitignore && mkdir docs');
  await shell('echo /plan.md >docs/.gitignore');
  await shell('echo x | tee customers.csv docs/plan.md');
  await shell(`${command} && echo x | tee plan.md logs/kept.log fixture.csv`);
  expect(repo.git('status', '--porcelain')).toContain('customers.csv');
  expect(files()).toEqual(expect.arrayContaining(['fixture.csv', 'logs/kept.log', 'plan.md']));
  expect(seen.published).not.toContain('customers.csv');
  expect(seen.published).not.toContain('docs/plan.md');
});
