import { delimiter, dirname } from 'node:path';
import { expect, it, vi } from 'vitest';
import { useBranchAndMain } from '../support/answers.js';
import { check } from '../support/forecast.js';
import { findTool } from '../support/programs.js';

const oldest = findTool('git-oldest', 'bin/git');

it.skipIf(!oldest)('several merge bases are a gap where git is too old to be asked', async () => {
  const { ana, repo, server, land } = await useBranchAndMain();
  repo.write('mine', 'mine');
  repo.commit();
  repo.git('push', '-q', 'origin', 'mine');
  land((main) => main.write('main', 'main'));
  // Each side merges the other.
  repo.git('merge', '-q', '--no-edit', 'origin/main');
  server.git('pull', '-q', '--no-rebase', '--no-edit', 'origin', 'mine');
  server.git('push', '-q');
  repo.git('fetch', '-q');
  expect((await check(ana)).problems).toEqual([]);

  vi.stubEnv('PATH', dirname(oldest) + delimiter + process.env.PATH);
  await ana.machine.restart();
  expect(await check(ana)).toMatchObject({
    ok: false,
    problems: [{ message: expect.stringContaining('several merge bases') }],
  });
});
