import { describe, expect, it } from 'vitest';
import { located, useClones } from '../../test/support/watched.js';
import { Cache } from '../platform/cache.js';
import { branchExists, readIdentity } from './identity.js';

describe('readIdentity', () => {
  it('orders the remotes, applies insteadOf, and keeps no credential', async () => {
    const { repo, origin } = useClones();
    repo.git('config', 'url.https://ana:secret@example.com/.insteadOf', 'ex:');
    repo.git('remote', 'set-url', 'origin', 'ex:ana/api.git');
    repo.git('remote', 'add', 'backup', '../api.git');
    repo.git('remote', 'add', 'upstream', 'git@example.com:acme/api');
    expect(await readIdentity(located(repo.worktree('fix')), new Cache())).toEqual({
      commonDir: repo.path('.git'),
      remotes: [
        { address: 'example.com/acme/api', alias: 'upstream', name: 'acme/api' },
        { address: 'example.com/ana/api', alias: 'origin', name: 'ana/api' },
        { address: origin.replace(/\.git$/, '').toLowerCase(), name: 'api', alias: 'backup' },
      ],
      rootCommit: repo.git('rev-parse', 'HEAD'),
    });
  });

  it('has no root commit when shallow or unborn', async () => {
    const { clone, at } = useClones();
    at('.').git('init', '-q', 'fresh');
    const commonDir = at('fresh').path('.git');
    expect(await readIdentity(located(at('fresh')), new Cache())).toEqual({
      commonDir,
      remotes: [],
    });
    expect(
      await readIdentity(located(clone('shallow', '--depth=1')), new Cache()),
    ).not.toHaveProperty('rootCommit');
  });
});

it('knows local and remote branches, and takes no name for an option or a pattern', async () => {
  const { repo } = useClones();
  repo.git('branch', 'local');
  repo.git('push', '-q', 'origin', 'main:release/1');
  const names = ['local', 'release/1', 'origin/release/1', 'release', '*', '--all', ''];
  const found = await Promise.all(names.map((name) => branchExists(located(repo), name)));
  expect(found).toEqual([true, true, true, false, false, false, false]);
});
