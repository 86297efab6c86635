/** The page when the daemon or the way to it fails. */
import { describe, expect, it, onTestFinished } from 'vitest';
import { BROWSERS } from './support/browser.js';
import { Forward } from './support/forward.js';
import { StandIn } from './support/stand-in.js';
import { Tab, useTab } from './support/tab.js';
import { useWorld } from './support/use-world.js';
import { numberedLines } from './support/world.js';

/** One machine whose two worktrees conflict. */
async function working() {
  const world = useWorld();
  const machine = world.machine('ana');
  const repo = machine.clone(world.origin());
  await machine.call('track', { cwd: repo.root });
  const session = await machine.session(repo);
  await session.edit('src/auth.ts', numberedLines(100, { 5: 'one' }));
  await (await machine.session(repo.worktree('two'))).edit('src/auth.ts', 'two\n');
  const link = new URL((await machine.call('app', { cwd: repo.root })).url);
  return { world, machine, session, link };
}

describe.each(BROWSERS)('the page in %s', (browser) => {
  const sharedTab = useTab(browser);

  it('recovers from a forwarded port that drops and a suspended daemon', async () => {
    const { world, machine, session, link } = await working();
    const site = machine.clone(world.origin({ a: '' }, 'site'), 'site');
    const { repository: other } = await machine.call('track', { cwd: site.root });
    const forward = await Forward.to(Number(link.port));
    onTestFinished(() => forward.close());
    link.port = String(forward.port);
    const tab = sharedTab();
    await tab.visit(link);
    await tab.press('2');
    await tab.fill('Filter', 'src');
    await tab.polled('document.title').toMatch(/^\(1\) /);
    await tab.run('window.sameLoad = true');

    forward.drop();
    await tab.shown().toMatch(/Not updating.*not answering.*last updated.*src\/auth\.ts/);
    await session.edit('src/db.ts', 'dropped\n');
    forward.reopen();
    await tab.section('Members').toContain('src/db.ts');

    process.kill(machine.daemonPid, 'SIGSTOP');
    await tab.fill('Repository', other.id);
    await tab.shown().toMatch(/Not updating.*runi app/);
    await tab.polled('document.title').toMatch(/^Not updating/);
    await tab.state('Repository', 'value').toBe(other.id);
    await tab.run('history.back()');

    process.kill(machine.daemonPid, 'SIGCONT');
    await session.edit('src/routes.ts', 'resumed\n');
    await tab.section('Members').toContain('src/routes.ts');
    await tab.state('Filter', 'value').toBe('src');
    await tab.polled('document.title').toMatch(/^\(1\) /);
    expect(await tab.run('window.sameLoad')).toBe(true);
  });

  it('follows a restart by itself, with its view, theme and draft', async () => {
    const { machine, session, link } = await working();
    const tab = sharedTab();
    await tab.visit(link);
    await tab.activate('Switch between light and dark');
    await tab.press('2', 'm');
    await tab.fill('Message', 'Half a');

    for (const path of ['src/db.ts', 'src/routes.ts']) {
      const { hostname } = new URL(tab.page.url());
      await machine.runi(['daemon', 'stop']);
      await tab.shown().toMatch(/Not updating.*last updated.*src\/auth\.ts/);
      await machine.runi(['daemon', 'start']);
      await session.edit(path, 'after\n');
      await tab.section('Members').toContain(path);
      expect(new URL(tab.page.url()).hostname).not.toBe(hostname);
    }
    await tab.polled('document.documentElement.dataset.theme').toBe('dark');
    await tab.press('m');
    await tab.state('Message', 'value').toBe('Half a');
  });

  it('leaves a program that takes its port nothing that opens it later', async () => {
    const { machine, session, link } = await working();
    const profile = await sharedTab().page.browser().createBrowserContext();
    onTestFinished(() => profile.close());
    const reloaded = await Tab.open(profile);
    await reloaded.visit(link);
    const live = await Tab.open(profile);
    await live.visit(link.origin);
    await live.shown().toContain('src/auth.ts');
    await machine.killDaemon();
    await live.shown().toMatch(/Not updating.*run runi app for a new link/);

    const standIn = await StandIn.listen(Number(link.port));
    onTestFinished(() => standIn.close());
    await expect.poll(() => standIn.paths).toContain('/runi/changed');
    await reloaded.page.bringToFront();
    await expect.poll(() => standIn.paths).toContain('/runi/reconnect');
    await reloaded.page.reload();
    await expect.poll(() => standIn.paths).toContain('/stored');
    standIn.close();
    // It got the cookie and the key, and its worker now answers for the old address.
    const taken = [...standIn.secrets];
    expect(taken).toHaveLength(2);
    await reloaded.page.goto(link.origin);
    await reloaded.shown().toBe('From the worker');

    const next = new URL((await machine.call('app', { cwd: session.repo.root })).url);
    // A program can leave its workers on many ports, so a new port alone would not do.
    if (process.platform !== 'darwin') expect(next.hostname).not.toBe(link.hostname);
    await reloaded.visit(next);
    await reloaded.shown().toContain('src/auth.ts');
    expect(await reloaded.run('navigator.serviceWorker.controller')).toBeNull();
    const origin = `http://127.0.0.1:${next.port}`;
    for (const [cookie, key] of [taken, taken.toReversed()]) {
      const headers = { origin, cookie: `runi-${next.port}=${cookie}`, 'x-runi-key': key };
      const answer = await fetch(`${origin}/runi/repos`, { method: 'POST', headers, body: '{}' });
      expect(answer.status).toBe(401);
      expect(Object.keys(await answer.json())).toEqual(['message', 'fix']);
    }
  });

  it('gives the true cause when it cannot show anything', async () => {
    const world = useWorld();
    const machine = world.machine('ana');
    const link = new URL((await machine.call('app', {})).url);
    const tab = sharedTab();
    await tab.visit(link.origin);
    await tab.shown().toMatch(/not signed in.*runi app/);
    await tab.visit(link);
    await tab.shown().toMatch(/No repository is tracked yet.*runi track/);
    expect(tab.page.url()).not.toContain('token');
    await machine.call('track', { cwd: machine.clone(world.origin()).root });
    await tab.shown().toMatch(/This machine only.*No live sessions.*runi doctor/);

    const profile = await tab.page.browser().createBrowserContext();
    const stranger = await Tab.open(profile);
    await stranger.visit(link);
    await stranger.shown().toMatch(/already been used.*runi app/);
    link.searchParams.set('demo', 'true');
    await stranger.visit(link);
    await stranger.shown('.empty').toMatch(/already been used[^`]* Run runi demo --app/);
    await stranger.page.close();
    await profile.close();
  });
});
