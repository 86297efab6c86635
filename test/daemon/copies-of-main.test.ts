/** Main has a copy on each remote and one in the clone, and they need not agree. */

import { join } from 'node:path';
import { expect, it } from 'vitest';
import { answersOf, useBranchAndMain } from '../support/answers.js';
import { AUTH, changed, check } from '../support/forecast.js';

it("finds a conflict of the local main's unpushed commits, in a branch that builds on them", async () => {
  const { ana, repo, land } = await useBranchAndMain();
  repo.write(AUTH, changed({ 10: 'merged here' }));
  repo.commit();
  repo.git('branch', '-f', 'main');
  await ana.session.edit('other.txt', 'mine');
  land((main) => main.write(AUTH, changed({ 90: 'apart' })));
  expect(await check(ana)).toMatchObject({ ok: true, findings: [] });

  land((main) => main.write(AUTH, changed({ 10: 'landed' })));
  const answers = await answersOf(ana);
  expect(answers.check.findings).toMatchObject([{ path: AUTH, against: 'integration' }]);
  expect(answers.allClearIn).toEqual([]);
});

it("asks which counts where a fork's main and its upstream's have diverged", async () => {
  const { world, origin, ana, repo, server, land } = await useBranchAndMain();
  const upstream = join(world.root, 'upstream.git');
  server.git('clone', '-q', '--bare', origin, upstream);
  repo.git('remote', 'add', '-f', 'upstream', upstream);
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  land((main) => main.write(AUTH, changed({ 10: 'fork' })));
  expect((await answersOf(ana)).prompt).toContain('CONFLICT');

  server.git('switch', '-q', '--detach', 'HEAD~');
  server.write('other.txt', 'upstream');
  server.commit();
  server.git('push', '-q', upstream, 'HEAD:main');
  repo.git('fetch', '-q', 'upstream');
  const { allClearIn, problems } = await answersOf(ana);
  expect(allClearIn).toEqual([]);
  expect(problems).toMatch(/have diverged.*runi track --base origin\/main/);

  await ana.machine.call('track', { cwd: repo.root, base: 'origin/main' });
  expect(await check(ana)).toMatchObject({ problems: [], findings: [{ kind: 'conflict' }] });
});

it('has a gap after a second shallow fetch, whose tip has no history', async () => {
  const { ana, repo, server } = await useBranchAndMain(undefined, '--depth=1');
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  server.write(AUTH, changed({ 10: 'landed' }));
  server.commit();
  server.git('push', '-q');
  repo.git('fetch', '-q', '--depth=1', 'origin', 'main');
  const { allClearIn, problems } = await answersOf(ana);
  expect(allClearIn).toEqual([]);
  expect(problems).toContain('--unshallow');
});

it('has a gap once the remote has given main another name', async () => {
  const { origin, ana, repo, server } = await useBranchAndMain();
  await ana.session.edit(AUTH, changed({ 10: 'mine' }));
  server.git('--git-dir', origin, 'branch', '-m', 'main', 'prod');
  repo.git('fetch', '-q', '--prune');
  const { allClearIn, problems } = await answersOf(ana);
  expect(allClearIn).toEqual([]);
  expect(problems).toContain('no longer has "main"');
});
