/** A seeded week of a team's work, and how much of what its agents were told they needed. Usage: week [SEED] */

import { Chance } from '../test/simulation/chance.js';
import { World } from '../test/support/world.js';
import type { Figure } from './report.js';
import {
  type Developer,
  editAndPush,
  gatherTeam,
  land,
  pushAsBot,
  squash,
  startBranch,
  stopsBetween,
  type Team,
} from './support/week/team.js';

const BRANCHES = 40;
const BOT_EVERY = 8;
/** These end a warning or ask for nothing. */
const INFORMING = /^(APART|IDENTICAL|CLEARED)/;

class Counts {
  conflicts = 0;
  untold = 0;
  needed = 0;
  needless = 0;
  informing = 0;
  /** By branch: the files on which git has stopped, and the warnings so far. */
  readonly seen = new Map<string, { paths: Set<string>; warnings: string }>();
}

/** What git stops on with the developer's target, and with the others' open branches for it. */
function stopsOf({ developers }: Team, developer: Developer): string[] {
  const { work } = developer;
  if (!work) return [];
  const others = developers.flatMap((other) =>
    other !== developer && other.work?.target === work.target ? other.work.branch : [],
  );
  const changedOn = (branch: string): string[] =>
    developer.repo
      .git('diff', '--name-only', `origin/${work.target}...origin/${branch}`)
      .split('\n');
  // A file that only one of the two changes is that one's conflict with the target.
  const withOthers = others.flatMap((other) =>
    stopsBetween(developer, other).filter((path) =>
      [work.branch, other].every((one) => changedOn(one).includes(path)),
    ),
  );
  return [...stopsBetween(developer, work.target), ...withOthers];
}

/** Each prompt follows a fetch, and is judged by what git says at that moment. */
async function prompt(team: Team, developer: Developer, counts: Counts): Promise<void> {
  const { machine, repo, session, work } = developer;
  repo.git('fetch', '-q', '--prune');
  await machine.status(repo);
  const lines = (await session.prompt()).split('\n').filter((line) => /^[A-Z][A-Z-]+\b/.test(line));
  const stops = stopsOf(team, developer);
  const seen = counts.seen.get(work?.branch ?? '') ?? { paths: new Set(), warnings: '' };
  counts.seen.set(work?.branch ?? '', seen);
  for (const line of lines) {
    if (INFORMING.test(line)) counts.informing++;
    else if (stops.some((path) => line.includes(path))) counts.needed++;
    else counts.needless++;
  }
  seen.warnings += lines.filter((line) => !INFORMING.test(line)).join('\n');
  for (const path of new Set(stops).values()) {
    if (seen.paths.has(path)) continue;
    seen.paths.add(path);
    counts.conflicts++;
    if (seen.warnings.includes(path)) continue;
    counts.untold++;
    console.log(`${work?.branch} was not told of ${path}`);
  }
}

async function play(team: Team, counts: Counts): Promise<void> {
  const bots: string[] = [];
  let started = 0;
  while (started < BRANCHES || team.developers.some(({ work }) => work)) {
    const developer = team.chance.pick(team.developers);
    if (!developer.work && started === BRANCHES) continue;
    await prompt(team, developer, counts);
    if (!developer.work) {
      await startBranch(team, developer);
      if (++started % BOT_EVERY === 0) bots.push(pushAsBot(team));
    }
    const { work } = developer;
    if (work && work.turnsLeft-- > 0) await editAndPush(team, developer);
    else await land(team, developer, stopsBetween(developer, work?.target ?? '').length > 0);
    await developer.machine.status(developer.repo);
  }
  // The bot's newest branch is merged, and it closes the others.
  squash(team, bots.pop() ?? '', 'main');
  team.server.git('push', '-q', 'origin', '--delete', ...bots);
}

async function countLeftOver({ developers }: Team): Promise<number> {
  for (const { machine, repo } of developers) {
    repo.git('fetch', '-q', '--prune');
    await machine.status(repo);
  }
  const { machine, repo } = developers[0] as Developer;
  const { overlaps, forecast, unmerged } = await machine.status(repo);
  const { order } = await machine.call('plan', { cwd: repo.root });
  return overlaps.length + forecast.length + unmerged.length + order.length;
}

export async function run([seed = '1']: string[]): Promise<Figure[]> {
  const world = new World();
  try {
    const team = await gatherTeam(world, new Chance(Number(seed)));
    const counts = new Counts();
    await play(team, counts);
    const { conflicts, untold, needed, needless, informing } = counts;
    const count = (label: string, value: number): Figure => ({ label, value, unit: '' });
    const none = (label: string, value: number): Figure => ({
      ...count(label, value),
      target: { text: 'none', met: value === 0 },
    });
    const share = (label: string, all: number): Figure => ({
      label,
      value: (100 * needed) / all,
      unit: '%',
      target: { text: 'at least 90%', met: needed >= 0.9 * all },
    });
    return [
      count('Conflicts that are not routine, by branch and file', conflicts),
      none('Of those, not told at the next prompt', untold),
      count('Warnings that were needed', needed),
      count('Warnings that were not', needless),
      count('APART, IDENTICAL and CLEARED lines', informing),
      share('Needed, of the warnings', needed + needless),
      share('Needed, of all lines', needed + needless + informing),
      none(
        'Findings, unmerged work and steps of the plan once all has landed',
        await countLeftOver(team),
      ),
    ];
  } finally {
    await world.close();
  }
}
