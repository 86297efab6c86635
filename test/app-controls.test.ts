/** What the page changes. Each browser has a team of its own, which its tests take in turn. */
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { BROWSERS } from './support/browser.js';
import { useTab } from './support/tab.js';
import { numberedLines, World } from './support/world.js';

/** Ana and bo conflict in one file. */
async function conflictingPair(world: World) {
  const { ana, bo, relay } = await world.team();
  const ours = await ana.machine.session(ana.repo);
  const theirs = await bo.machine.session(bo.repo);
  await ours.edit('src/auth.ts', numberedLines(100, { 40: 'ana' }));
  await theirs.edit('src/auth.ts', numberedLines(100, { 40: 'bo' }));
  return { ana, bo, relay, ours, theirs, cwd: ana.repo.root, call: ana.machine.call };
}

describe.each(BROWSERS)('the controls in %s', (browser) => {
  const sharedTab = useTab(browser);
  const world = new World();
  let pair: Awaited<ReturnType<typeof conflictingPair>>;
  beforeAll(async () => {
    pair = await conflictingPair(world);
  });
  afterAll(() => world.close());

  async function open() {
    const tab = sharedTab();
    await tab.visit((await pair.call('app', { cwd: pair.cwd })).url);
    await tab.section('Overlaps').toContain('Conflict');
    return tab;
  }

  it('accept and mute a finding, and take both back', async () => {
    const { call, cwd } = pair;
    const tab = await open();
    const passes = expect.poll(async () => (await call('check', { cwd })).ok);
    await tab.page.click('.finding');
    await tab.activate('Accept');
    await passes.toBe(true);
    await tab.shown('dialog').toContain('accepted');
    await tab.activate('Undo accept');
    await passes.toBe(false);
    await tab.activate('Mute');
    await tab.shown('.finding-head').toContain('muted');
    expect((await call('mute', { cwd })).patterns).toEqual(['src/auth.ts']);
    await tab.activate('Unmute src/auth.ts in api');
    await tab.polled('document.title').toMatch(/^\(1\) /);
  });

  it('send a message once and as typed, keep a draft for each recipient, and count truly', async () => {
    const { ana, theirs, call } = pair;
    const text = '  One\nTwo\n\nFour';
    const tab = await open();
    await tab.activate('src/auth.ts');
    await tab.activate('Message bo');
    await tab.fill('Message', '"'.repeat(700));
    await tab.shown('dialog').toContain('Too long');
    await tab.state('Send', 'ariaDisabled').toBe('true');
    await tab.fill('Message', text);

    // A slow relay holds a send for only seconds, which a slow browser could miss.
    const signal = (name: string) => void process.kill(ana.machine.daemonPid, name);
    signal('SIGSTOP');
    onTestFinished(() => signal('SIGCONT'));
    await tab.activate('Send');
    await tab.closeDialog();
    await tab.activate('Message bo');
    await tab.activate('Sending');
    await tab.fill('To', 'ana');
    await tab.state('Message', 'value').toBe('');
    await tab.fill('Message', 'For later');
    signal('SIGCONT');

    await tab.section('Sent').toContain('Waiting');
    await tab.polled(`document.querySelector('.sent-text').innerText`).toBe(text);
    await expect.poll(() => theirs.prompt()).toContain(JSON.stringify(text));
    await tab.section('Sent').toContain('Delivered');
    await tab.state('Message', 'value').toBe('For later');
    expect((await call('sent', {})).messages).toHaveLength(1);
  });

  it('show whether a repository follows the machine, and keep the preview live', async () => {
    const { call, cwd, ours } = pair;
    const tab = await open();
    const here = 'Prompts in this repository';
    const choice = tab.state(here, 'selectedOptions[0].text');
    await tab.press('s');
    await tab.activate('Prompts on this machine');
    await choice.toBe('As machine: on');
    await tab.fill(here, 'on');
    await tab.state(here, 'className').toBe('overrides');
    await tab.activate('Prompts on this machine');
    await tab.state('Prompts on this machine', 'ariaChecked').toBe('false');
    await choice.toBe('Always on');

    await tab.activate('Preview exactly');
    const preview = tab.section('What teammates receive');
    await preview.toContain('"hunks"');
    await ours.prompt('Fix the login');
    await preview.toContain('Fix the login');
    await call('share', { cwd, repo: true, prompts: null });
    await choice.toBe('As machine: off');
    await preview.not.toContain('Fix the login');
    await call('pause', { paused: true });
    await preview.not.toContain('src/auth.ts');
    await tab.shown('dialog').toContain('paused');
    await call('pause', { paused: false });
    await preview.toContain('src/auth.ts');

    await tab.activate('Diffs on this machine');
    await expect.poll(async () => (await call('share', {})).machine.diffs).toBe(true);
  });

  it('set the mode, and announce a new conflict once notifications are on', async () => {
    const { call, ours, theirs } = pair;
    const tab = await open();
    await tab.press(',');
    await tab.activate('Autonomous');
    await expect.poll(async () => (await call('config', {})).mode).toBe('autonomous');
    await call('config', { key: 'mode', value: 'prompt' });
    await tab.state('At the next prompt', 'checked').toBe(true);

    const { origin } = new URL(tab.page.url());
    await tab.page.browserContext().overridePermissions(origin, ['notifications']);
    await tab.run(`window.raised = []; window.Notification = class extends Notification {
      constructor(title, options) { super(title, options); raised.push(title + ', ' + options.body); }
    }; 0`);
    const collideIn = async (path: string) => {
      await theirs.edit(path, numberedLines(100, { 7: 'bo' }));
      await ours.edit(path, numberedLines(100, { 7: 'ana' }));
    };
    await collideIn('src/db.ts');
    await tab.polled('document.title').toMatch(/^\(2\) /);
    await tab.activate('Notifications');
    await tab.state('Notifications', 'ariaChecked').toBe('true');
    const front = await tab.page.browser().newPage();
    await front.bringToFront();
    await collideIn('src/routes.ts');
    await tab
      .polled('raised')
      .toEqual(['Conflict: src/routes.ts, your claude on main and bo’s claude on main']);
    await front.close();
    await tab.page.bringToFront();
  });

  it('tell repositories of one name apart, and say why one is local', async () => {
    const { ana, call } = pair;
    const tab = await open();
    const ids = [];
    for (const folder of ['work', 'play']) {
      const repo = ana.machine.clone(world.origin({ a: folder }, folder), `${folder}/site`);
      repo.git('remote', 'remove', 'origin');
      ids.push((await call('track', { cwd: repo.root })).repository.id);
    }
    await tab.shown('#repository option').toMatch(/(work|play)\/site.*(?!\1)(work|play)\/site/);
    await tab.press('2');
    await tab.fill('Repository', ids[0]);
    await tab.section('Members').toMatch(/tracked locally and not for acme/);
    await call('untrack', { cwd: `${ana.machine.home}/work/site` });
    await tab.shown().toContain('This repository is not tracked');
    await tab.run('history.back()');
    await tab.section('Members').toContain('src/auth.ts');
  });

  it('keep the theme, and say when the view is incomplete', async () => {
    const tab = await open();
    const background = 'getComputedStyle(document.body).backgroundColor';
    const light = await tab.run(background);
    await tab.activate('Switch between light and dark');
    await tab.visit(tab.page.url());
    expect(await tab.run(background)).not.toBe(light);

    await pair.bo.machine.killDaemon();
    await tab.section('Overlaps').toContain('bo unmerged');
    pair.ana.repo.git('reset', '-q', '--hard', 'origin/main');
    await tab.section('Overlaps').toContain('No overlaps between live sessions');
    await pair.relay.kill();
    await tab.shown().toMatch(/Relay offline.*out of reach.*Gaps.*its view is incomplete/);
  });
});
