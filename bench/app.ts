/** The page on a large team, through a real relay and daemon, in Chromium. */
import type { Browser, Page } from 'puppeteer-core';
import { BROWSERS, launchBrowser } from '../test/support/browser.js';
import { World } from '../test/support/world.js';
import { against, type Figure, type Measure, median } from './report.js';
import { gatherCrowd } from './support/crowd.js';

interface Size {
  sessions: number;
  findings: number;
}

const SMALL: Size = { sessions: 5, findings: 5 };
const LARGE: Size = { sessions: 200, findings: 500 };
const FILES_PER_SESSION = 100;
const ROUNDS = 7;
const MOST_TIMES_SMALL = 3;

/** Milliseconds. */
type Visit = Record<'load' | 'team' | 'filter', number>;

interface Team {
  link(): Promise<string>;
  /** An agent of the reader's edits a file that a teammate holds. */
  edit(): Promise<unknown>;
  close(): void;
}

/** Sessions come in pairs, which take turns to share a file until there are enough findings. */
function pathOf({ sessions, findings }: Size, session: number, file: number): string {
  const pairs = Math.floor(sessions / 2);
  const pair = Math.floor(session / 2);
  const isShared = pair < pairs && file * pairs + pair < findings;
  return `packages/${isShared ? `pair${pair}` : `part${session}`}/src/area${file % 10}/file${file}.ts`;
}

async function gatherTeam(world: World, size: Size): Promise<Team> {
  const relay = await world.relay();
  const { machine, repo } = await world.member('ana', relay.invite('ana'), world.origin());
  const crowd = await gatherCrowd({
    admin: machine.call,
    repository: (await machine.status(repo)).repository.id as string,
    sessions: size.sessions,
    filesPerSession: FILES_PER_SESSION,
    pathOf: (session, file) => pathOf(size, session, file),
  });
  const { sessions, overlaps } = await machine.status(repo);
  if (sessions.length !== size.sessions || overlaps.length !== size.findings)
    throw new Error(`The daemon sees ${sessions.length} sessions and ${overlaps.length} findings.`);
  return {
    link: async () => (await machine.call('app', { cwd: repo.root })).url,
    edit: async () => (await machine.session(repo)).edit(pathOf(size, 0, 99), 'ana\n'),
    close: crowd.close,
  };
}

/**
 * Runs `action` in the page, and gives the time until the frame after `condition` first holds.
 * With no action the time is counted from the start of the navigation.
 */
function timeUntil(page: Page, condition: string, action?: string): Promise<number> {
  return page.evaluate(`(async () => {
    const start = ${action ? 'performance.now()' : 0};
    ${action ?? ''};
    while (!(${condition})) await new Promise(requestAnimationFrame);
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - start;
  })()`) as Promise<number>;
}

/** In a new profile, with an empty cache. */
async function visit(browser: Browser, link: string): Promise<Visit> {
  const page = await (await browser.createBrowserContext()).newPage();
  await page.goto(link);
  const load = await timeUntil(page, `document.querySelector('.session')`);
  const team = await timeUntil(
    page,
    `document.querySelector('.tile')`,
    `document.querySelector('a[href*="view=team"]').click()`,
  );
  const filter = await timeUntil(
    page,
    `document.querySelectorAll('.member').length === 1`,
    `const box = document.getElementById('filter');
    box.value = 'part3/';
    box.dispatchEvent(new Event('input'))`,
  );
  await page.browserContext().close();
  return { load, team, filter };
}

/** After an edit: how many rows were written to, and how many had to be. */
async function countRedrawn(
  browser: Browser,
  team: Team,
): Promise<Record<'redrawn' | 'changed' | 'all', number>> {
  const page = await (await browser.createBrowserContext()).newPage();
  await page.goto(await team.link());
  await page.waitForSelector('.session');
  await page.evaluate(`{
    window.before = new Map([...document.querySelectorAll('.row')].map((row) => [row, row.outerHTML]));
    window.touched = new Set();
    new MutationObserver((changes) => {
      for (const { target, addedNodes } of changes) {
        for (const node of [target, ...addedNodes]) touched.add((node.closest ? node : node.parentElement)?.closest('.row'));
      }
    }).observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
  }`);
  await team.edit();
  await page.waitForSelector('.finding .lane.own');
  return page.evaluate(`(() => {
    const known = new Set(before.values());
    const rows = [...document.querySelectorAll('.row')];
    return {
      redrawn: rows.filter((row) => touched.has(row) || !before.has(row)).length,
      changed: rows.filter((row) => !known.has(row.outerHTML)).length,
      all: rows.length,
    };
  })()`) as ReturnType<typeof countRedrawn>;
}

export async function run(): Promise<Figure[]> {
  if (!BROWSERS.includes('chromium')) return [];
  const [smallWorld, largeWorld] = [new World(), new World()];
  const browser = await launchBrowser('chromium', smallWorld.root);
  try {
    const small = await gatherTeam(smallWorld, SMALL);
    const large = await gatherTeam(largeWorld, LARGE);
    const smallVisits: Visit[] = [];
    const largeVisits: Visit[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      smallVisits.push(await visit(browser, await small.link()));
      largeVisits.push(await visit(browser, await large.link()));
    }
    const { redrawn, changed, all } = await countRedrawn(browser, large);
    small.close();
    large.close();

    const measure = (label: string, key: keyof Visit, visits = largeVisits): Measure => ({
      label,
      value: median(visits.map((each) => each[key])),
      unit: 'ms',
    });
    const baseline = (key: keyof Visit): Measure =>
      measure(
        `the same with ${SMALL.sessions} sessions and ${SMALL.findings} findings`,
        key,
        smallVisits,
      );
    const scene = `${LARGE.sessions} sessions of ${FILES_PER_SESSION} files and ${LARGE.findings} findings`;
    return [
      against(measure(`first view with ${scene}`, 'load'), baseline('load'), MOST_TIMES_SMALL),
      { ...measure('switch to Team and its map', 'team'), baseline: baseline('team') },
      { ...measure('filter by a path', 'filter'), baseline: baseline('filter') },
      against(
        { label: `redrawn after an edit, of ${all}`, value: redrawn, unit: 'rows' },
        { label: 'those that are new or read differently', value: changed, unit: 'rows' },
        1,
      ),
    ];
  } finally {
    await browser.close();
    await Promise.all([smallWorld.close(), largeWorld.close()]);
  }
}
