/** What the page shows. Nothing here changes the team, so both browsers look at one. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { DIST } from '../shared/node/install.js';
import { BROWSERS } from './support/browser.js';
import { busyTeam, HTML } from './support/busy-team.js';
import { axeViolations, layoutFaults } from './support/page-checks.js';
import { useTab } from './support/tab.js';
import { World } from './support/world.js';

it('loads under 60 kB, gzipped', () => {
  const files = readdirSync(join(DIST, 'app'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => gzipSync(readFileSync(join(parentPath, name))).length);
  expect(files.length).toBeGreaterThan(2);
  expect(files.reduce((sum, size) => sum + size)).toBeLessThan(60_000);
});

const world = new World();
let team: Awaited<ReturnType<typeof busyTeam>>;
beforeAll(async () => {
  team = await busyTeam(world);
}, 240_000);
afterAll(() => world.close());

describe.each(BROWSERS)('the page in %s', (browser) => {
  const sharedTab = useTab(browser);

  async function open({ from = team.api, width = 1280 } = {}) {
    const tab = sharedTab();
    await tab.resize(width);
    await tab.visit((await team.ana.call('app', { cwd: from.root })).url);
    return tab;
  }

  it('lists the whole forecast, and names each side and its lines', async () => {
    const tab = await open({ width: 390 });
    await tab.shown('h2').toMatch(/^Overlaps \| Live/);
    await tab
      .section('Overlaps')
      .toMatch(/auth\.ts.*you claude \S+-api line 11 you claude \S+-ui line 12/);
    await tab.section('Overlaps').toMatch(/Same checkout.*session (\w+) .*session (?!\1)\w+/);
    await tab.section('Overlaps').toMatch(/Conflict src\/config\.ts.*you claude.*main/);
    await tab.section('Overlaps').toMatch(/src\/routes\.ts.*pushed topic-0/);
    await tab.section('Overlaps').toMatch(/src\/old\.ts.*bo unmerged parked/);
    await tab
      .section('Overlaps')
      .toMatch(/src\/token\.ts src\/use\.ts .*parseToken.*the definition.*the use/);
    await tab.polled('document.title').toMatch(/^\(\d+\) /);
  });

  it('opens a finding to both changes and the advice, under a link of its own', async () => {
    const tab = await open();
    await tab.fill('Filter', 'auth.ts redesign-ui');
    await tab.shown('.finding').not.toContain('routes');
    await tab.activate('src/auth.ts');
    await tab.shown('.diff').toMatch(/\+api side.* \| .*\+ui side/);
    await tab.visit(tab.page.url());
    await tab
      .shown('.side')
      .toMatch(/Redesign the API.*\+api side.* \| .*Redesign the UI.*\+ui side/);
    const { others } = await team.ana.call('why', { cwd: team.api.root, path: 'src/auth.ts' });
    await tab.shown('.advice').toContain(others[0].adviceForPerson);
    await tab.shown('.advice').not.toContain('your user');
    await tab.closeDialog();
    await tab.polled('location.search').not.toContain('finding');
  });

  it('shows paths, branches, tasks and diffs as text', async () => {
    const tab = await open();
    await tab.fill('Filter', 'onerror');
    await tab.activate(`path${HTML}.ts`);
    for (const text of [`branch${HTML}`, `task${HTML}`, `+code${HTML}`]) {
      await tab.shown('dialog').toContain(text);
    }
    expect(await tab.run(`document.querySelector('main img, dialog img') === null`)).toBe(true);
  });

  it('draws the plan of 50 branches and more, and the report', async () => {
    const tab = await open();
    await tab.press('4');
    const { order } = await team.ana.call('plan', { cwd: team.api.root });
    expect(order.length).toBeGreaterThan(50);
    await tab.shown('.step .branch').toBe(order.map(({ branch }) => branch).join(' | '));
    const late = order.findIndex(({ branch, clean }) => !clean && /^topic-[1-9]/.test(branch));
    const [{ branch: other, paths }] = order[late].conflicts;
    await tab.activate(`${late + 1}${order[late].branch}`);
    await tab
      .shown('.step.near')
      .toMatch(new RegExp(`${other} .* \\| .*over ${other} .*${paths[0]}`));
    await tab.polled(`document.querySelectorAll('.arc:not([data-grey])').length`).toBe(1);

    await tab.press('5');
    const { found } = await team.ana.call('report', { cwd: team.api.root });
    await tab.shown('.figures').toMatch(new RegExp(`^Found ${found} `));
    await tab.section('Found each day').toMatch(/Still open: [1-9]/);
    await tab.section('Files that collide most').toContain('src/auth.ts');
  });

  it('applies the rules of the worktree in which it was opened', async () => {
    const tab = await open({ from: team.ui });
    await tab.fill('Filter', '@bo');
    await tab.section('Live sessions').toContain('bo');
    await tab.fill('Filter', 'private');
    await tab.shown().toContain('Nothing matches');
    await tab.fill('Filter', 'auth.ts');
    await tab.section('Overlaps').toContain('muted');
    await tab.polled(`document.querySelector('.finding .badge').dataset.tone`).toBe('calm');

    await open();
    await tab.fill('Filter', 'private');
    await tab.section('Live sessions').toContain('private/plan.md');
  });

  it('narrows exactly, keeps claims and the filter, and leads back up', async () => {
    const tab = await open();
    await tab.press('2');
    await tab.fill('Filter', '@b');
    await tab.section('Members').toMatch(/^Members 1 /);
    await tab.activate('user guide');
    await tab.focused.toMatch(/^docs\/user guide/);
    await tab.shown('.member .chip').toBe('docs/user guide/a.md');
    await tab.state('Filter', 'value').toBe('@b');
    await tab.activate('Whole repository');
    await tab.activate('Files at the root');
    await tab.shown('.member .chip').toBe('README.md');
    await tab.activate('Whole repository');
    await tab.activate('Lib');
    await tab.shown('.member .chip').toBe('Lib/a.ts');
    await tab.activate('Whole repository');
    await tab.fill('Filter', 'src/db');
    await tab.section('Members').toMatch(/No files held here src\/\*\*/);
    for (const filter of ['you', 'api-ui']) {
      await tab.fill('Filter', filter);
      await tab.section('Members').toMatch(/^Members 1 .*ana/);
    }
  });

  it('works from the keyboard, and never drops the focus', async () => {
    const tab = await open();
    await tab.press('j', 'j', 'k');
    await tab.focused.toMatch(/^Same checkout/);
    await tab.press('?');
    await tab.shown('dialog').toContain('Next row');
    await tab.closeDialog();
    await tab.focused.toMatch(/^Same checkout/);
    await tab.press('r');
    await tab.focused.toBe('Repository');
    await tab.press('Escape', '/', '@', 'b', 'o', 'Enter');
    await tab.section('Live sessions').toMatch(/^Live sessions 1 /);
    await tab.run(`document.querySelector('.session .more').focus()`);
    await tab.press('Enter');
    await tab.polled('document.activeElement.className').toBe('chip');
  });

  it('checks patterns as they are typed, in view on a phone, and keeps none', async () => {
    const tab = await open({ width: 390 });
    await tab.press('3');
    await tab.fill('First pattern', '../foo');
    await tab.shown('.verdict').toMatch(/Not a pattern.*repository/);
    await tab.fill('First pattern', 'src/*.{foo,bar}');
    await tab.fill('Second pattern', 'src/a.foo');
    await tab.shown('.verdict').toMatch(/Check the pattern.*braces are plain text/);
    expect(await tab.run('location.href + JSON.stringify(localStorage)')).not.toContain('.foo');
    await tab.activate('src/api src/apiary');
    await tab.shown('.verdict').toContain('No overlap');
    const top = `document.querySelector('.verdict').getBoundingClientRect().top`;
    await tab.polled(`${top} > 50 && ${top} < innerHeight - 50`).toBe(true);
  });

  it('gives axe nothing, and lets nothing overlap or vanish at any size', async () => {
    const tab = await open();
    const screens = [
      [['2'], 'Where work is gathering'],
      [['3'], 'Pairs that surprise'],
      [['4'], 'Order of merging'],
      [['5'], 'Found each day'],
      [['1'], 'Live sessions'],
      [['m'], 'Sent from this machine'],
      [['s'], 'A teammate may ask'],
      [[','], 'Notifications'],
      [['j', 'j', 'o'], '@@'],
    ] as const;
    for (const [keys, text] of screens) {
      await tab.press(...keys);
      await tab.shown().toContain(text);
      expect(await axeViolations(tab), text).toEqual([]);
      for (const [width, size] of [
        [320, ''],
        [390, '130%'],
        [1280, '200%'],
        [1280, ''],
      ] as const) {
        await tab.resize(width);
        await tab.run(`document.documentElement.style.fontSize = '${size}'`);
        expect(await layoutFaults(tab), `${text}, ${width}px ${size}`).toEqual([]);
      }
      if (await tab.run(`document.querySelector('dialog') !== null`)) await tab.closeDialog();
    }
  }, 300_000);
});
