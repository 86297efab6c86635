/** Several people push to one branch. */

import { describe, expect, it } from 'vitest';
import { syncIn } from '../support/actions.js';
import { useBranchAndMain } from '../support/answers.js';
import { AUTH, changed, check, push } from '../support/forecast.js';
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

  it("is not replaced unasked by a teammate's stale copy", async () => {
    const { ana, bo } = await useShared();
    await ana.session.edit(AUTH, changed({ 10: 'ana', 30: 'fix' }));
    await ana.session.shell('git commit -qa --amend --no-edit && git push -qf');
    await bo.session.shell('git push -qf');
    expect((await syncIn(ana, { fetch: true })).cause.fix).toContain('add --merge');
    expect(ana.repo.read(AUTH)).toContain('fix');
  });

  it('is taken up by its author where nothing of it is lost', async () => {
    const { ana, bo } = await useShared();
    await bo.session.shell(
      'git reset -q --soft @~ && git commit -q --amend -m Both && git push -qf',
    );
    expect((await syncIn(ana, { fetch: true })).result).toBe('synced');
    expect(ana.repo.git('log', '--format=%s', 'origin/main..')).toBe('Both');
  });

  it('is dropped by the command that a branch with merge commits is given', async () => {
    const { ana, bo } = await useShared();
    await ana.session.shell('git switch -q main && touch new && git add new && git commit -qm New');
    await ana.session.shell('git push -q && git switch -q work');
    await bo.session.shell('git fetch -q && git merge -q --no-edit origin/main');
    await ana.session.edit(AUTH, changed({ 10: 'better' }));
    await ana.session.shell('git commit -qa --amend --no-edit && git push -qf');
    const { cause } = await syncIn(bo, { fetch: true, how: 'rebase' });
    await bo.session.shell(/git rebase .*/.exec(cause.fix)[0]);
    expect(bo.repo.read(AUTH)).toBe(changed({ 10: 'better', 50: 'bo' }));
    expect(bo.repo.git('ls-files', 'new')).toBe('new');
  });
});

it('brings an upstream in again once that was undone', async () => {
  const { ana, server } = await useBranchAndMain();
  await ana.session.shell('git push -qu origin mine');
  push(server, 'mine', { 'theirs.txt': 'theirs\n' });
  const synced = { result: 'synced', onto: 'origin/mine' };
  expect(await syncIn(ana, { fetch: true })).toMatchObject(synced);
  await syncIn(ana, { action: 'undo' });
  expect(await syncIn(ana)).toMatchObject(synced);
});

it.each([
  ['merge', { 10: 'one', 30: 'two', 50: 'review' }, /^$/],
  ['rebase', { 10: 'one', 50: 'review' }, /Commit \w+ has it/],
])('asks about a commit that the branch below has given up: %s', async (how, lines, note) => {
  const { ana, repo } = await useBranchAndMain();
  const commit = async (message, edits) => {
    await ana.session.edit(AUTH, changed(edits));
    await ana.session.shell(`git commit -qam ${message}`);
  };
  await commit('One', { 10: 'one' });
  await commit('Two', { 10: 'one', 30: 'two' });
  await ana.session.shell('git branch upper && git reset -q --hard @~');
  await commit('Review', { 10: 'one', 50: 'review' });
  await ana.session.shell('git switch -q upper');
  expect((await syncIn(ana, { onto: 'mine' })).cause.message).toContain('no longer has commits');
  const { notes } = await syncIn(ana, { onto: 'mine', how });
  expect(repo.read(AUTH)).toBe(changed(lines));
  expect(notes.filter((one) => one.includes('taken out')).join()).toMatch(note);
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
