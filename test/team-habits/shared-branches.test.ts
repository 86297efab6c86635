/** Several people push to one branch. */

import { describe, expect, it } from 'vitest';
import { syncIn } from '../support/actions.js';
import { useBranchAndMain } from '../support/answers.js';
import { AUTH, changed, check } from '../support/forecast.js';
import { settle, useLocalPair } from '../support/in-process.js';

describe('a shared branch whose commit is amended', () => {
  async function useShared() {
    const pair = await useLocalPair();
    await pair.ana.session.shell('git switch -qc work');
    await pair.ana.session.edit(AUTH, changed({ 10: 'ana' }));
    await pair.ana.session.shell('git commit -qam Work && git push -qu origin work');
    await pair.bo.session.shell('git fetch -q && git switch -q work');
    await pair.bo.session.edit(AUTH, changed({ 10: 'ana', 50: 'bo' }));
    await pair.bo.session.shell('git commit -qam More');
    return pair;
  }

  it('fails the check of whoever amended it, for what a teammate has pushed there since', async () => {
    const { ana, bo } = await useShared();
    await bo.session.shell('git push -q');
    await ana.session.shell('git commit -q --amend -m Reworded && git fetch -q');
    await ana.session.edit(AUTH, changed({ 10: 'ana', 50: 'ana' }));
    await settle(bo, ana);
    const blocking = (await check(ana)).findings.filter((finding) => finding.blocking);
    expect(blocking).toMatchObject([{ kind: 'conflict', upstream: true }]);
  });

  it('is taken up by the command that the teammate is given', async () => {
    const { ana, bo } = await useShared();
    await ana.session.edit(AUTH, changed({ 10: 'better' }));
    await ana.session.shell('git commit -qa --amend --no-edit && git push -qf');
    await settle(ana, bo);
    expect((await check(bo)).findings).toMatchObject([{ advice: expect.stringMatching(/^Fetch/) }]);
    await bo.session.shell('git fetch -q');
    expect((await check(bo)).findings[0].advice).toMatch(/runi sync --onto origin\/work\b/);
    expect((await syncIn(bo, { onto: 'origin/work' })).result).toBe('synced');
    expect(bo.repo.git('log', '--format=%s', 'origin/main..')).toBe('More\nWork');
    expect(bo.repo.read(AUTH)).toBe(changed({ 10: 'better', 50: 'bo' }));
  });
});

it('finds a conflict with an upstream that has reverted all of its commits', async () => {
  const { ana, repo, server } = await useBranchAndMain();
  await ana.session.edit(AUTH, changed({ 10: 'first' }));
  await ana.session.shell('git commit -qam First && git push -qu origin mine');
  server.git('fetch', '-q');
  server.git('switch', '-q', 'mine');
  server.git('revert', '--no-edit', 'HEAD');
  server.git('push', '-q');
  await ana.session.edit(AUTH, changed({ 10: 'second' }));
  await ana.session.shell('git commit -qam Second && git fetch -q');
  expect(repo.tryGit('merge-tree', '--write-tree', 'HEAD', 'origin/mine').code).toBe(1);
  expect((await check(ana)).findings).toMatchObject([{ upstream: true, blocking: true }]);
});
