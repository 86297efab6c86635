import { rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { located, useClones } from '../../test/support/watched.js';
import { linkedCheckouts, locate } from './locate.js';

describe('locate', () => {
  it('finds the path of a file that need not exist, through links, as git spells it', () => {
    const { repo, at } = useClones();
    const gitDir = repo.path('.git');
    const checkout = { root: repo.root, gitDir, commonDir: gitDir };
    symlinkSync(repo.path('src'), at('link').root);
    expect(locate(`${repo.root}/`)).toEqual({ checkout, path: '' });
    expect(locate(at('link').path('new/cafe\u0301.ts'))).toEqual({
      checkout,
      path: 'src/new/cafe\u0301.ts',
    });
    expect(locate(`${repo.root}/src/../README.md`)?.path).toBe('README.md');
  });

  it('finds nothing in a git directory or outside a repository', () => {
    const { repo, origin, at } = useClones();
    at('.').git(
      'init',
      '-q',
      '--separate-git-dir',
      at('apart/store').root.replace('/store', '.git'),
      'apart',
    );
    const paths = [
      repo.path('.git'),
      repo.path('.git/hooks/x'),
      join(origin, 'HEAD'),
      at('apart.git/HEAD').root,
      'src',
      '/\0',
    ];
    expect(paths.map(locate)).toEqual(paths.map(() => undefined));
    expect(locate(at('apart/file').root)?.checkout.gitDir).toBe(at('apart.git').root);
  });

  it('takes the nearest of nested worktrees and submodules', () => {
    const { repo, origin } = useClones();
    repo.git('worktree', 'add', '-q', '.claude/worktrees/fix');
    repo.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', origin, 'vendor/lib');
    expect(locate(repo.path('.claude/worktrees/fix/src/db.ts'))).toMatchObject({
      checkout: { gitDir: repo.path('.git/worktrees/fix'), commonDir: repo.path('.git') },
      path: 'src/db.ts',
    });
    expect(locate(repo.path('vendor/lib/README.md'))).toMatchObject({
      checkout: { commonDir: repo.path('.git/modules/vendor/lib') },
      path: 'README.md',
    });
  });
});

describe('linkedCheckouts', () => {
  it('lists the worktrees that exist, from any of them', () => {
    const { repo } = useClones();
    const [one, two] = [repo.worktree('one'), repo.worktree('two')];
    rmSync(two.root, { recursive: true });
    for (const from of [repo, one]) {
      const roots = linkedCheckouts(located(from)).map(({ root }) => root);
      expect(roots.sort()).toEqual([repo.root, one.root]);
    }
  });

  it('lists the worktrees of a bare clone, even inside it', () => {
    const { clone, at } = useClones();
    clone('bare.git', '--bare').git('worktree', 'add', '-q', 'work', 'main');
    const work = at('bare.git/work');
    expect(linkedCheckouts(located(work)).map(({ root }) => root)).toEqual([work.root]);
  });
});
