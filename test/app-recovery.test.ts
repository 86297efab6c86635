/** The page when the daemon or the way to it fails. */
import { describe, expect, it, onTestFinished } from 'vitest';
import { BROWSERS } from './support/browser.js';
import { Forward } from './support/forward.js';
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

  it('recovers from a forwarded port that drops, a suspended daemon and a restart', async () => {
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
    await tab.shown().toMatch(/Not updating.*runi daemon restart/);
    await tab.polled('document.title').toMatch(/^Not updating/);
    await tab.state('Repository', 'value').toBe(other.id);
    await tab.run('history.back()');

    await machine.killDaemon();
    await machine.call('health', {});
    await session.edit('src/routes.ts', 'restarted\n');
    await tab.section('Members').toContain('src/routes.ts');
    await tab.state('Filter', 'value').toBe('src');
    await tab.polled('document.title').toMatch(/^\(1\) /);
    expect(await tab.run('window.sameLoad')).toBe(true);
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
