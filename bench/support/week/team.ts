/** Six developers, a release branch and a bot, and what they do with git. */

import { spawnSync } from 'node:child_process';
import type { Chance } from '../../../test/simulation/chance.js';
import type { Checkout } from '../../../test/support/checkout.js';
import { outsider } from '../../../test/support/forecast.js';
import type { Machine } from '../../../test/support/machine.js';
import type { ScriptedSession } from '../../../test/support/session.js';
import { numberedLines, type World } from '../../../test/support/world.js';

const CHANGELOG = 'CHANGELOG.md';
const RELEASE = 'release/4.11';
const DEPENDENCIES = 'requirements.txt';
const NAMES = ['ana', 'bo', 'cy', 'di', 'ed', 'flo'];
const SOURCES = Array.from({ length: 30 }, (_, index) => `lib/part${index}.txt`);
const LINES = 60;

export interface Developer {
  machine: Machine;
  repo: Checkout;
  session: ScriptedSession;
  work?: { branch: string; target: string; turnsLeft: number };
}

export interface Team {
  developers: Developer[];
  /** Merges pull requests, and plays the bot. */
  server: Checkout;
  chance: Chance;
  serial: number;
}

export async function gatherTeam(world: World, chance: Chance): Promise<Team> {
  const files = [...SOURCES, DEPENDENCIES].map((path) => [path, numberedLines(LINES)]);
  const origin = world.origin({
    ...Object.fromEntries(files),
    [CHANGELOG]: '# Changes\n- First\n',
  });
  const server = outsider(world, origin, 'server');
  server.git('switch', '-q', '-c', RELEASE);
  server.write('VERSION', '4.11\n');
  server.commit();
  server.git('push', '-q', 'origin', RELEASE);
  const relay = await world.relay();
  const developers: Developer[] = [];
  for (const name of NAMES) {
    const { machine, repo } = await world.member(name, await relay.invite(name), origin);
    developers.push({ machine, repo, session: await machine.session(repo) });
  }
  return { developers, server, chance, serial: 0 };
}

function withLine(text: string, place: number, line: string, replaced = 1): string {
  return text.split('\n').toSpliced(place, replaced, line).join('\n');
}

export async function startBranch(team: Team, developer: Developer): Promise<void> {
  const target = team.chance.happens(0.15) ? RELEASE : 'main';
  const branch = `topic-${++team.serial}`;
  developer.work = { branch, target, turnsLeft: 1 + team.chance.below(3) };
  const { session, repo } = developer;
  await session.shell(`git switch -q --no-track -c ${branch} origin/${target}`);
  if (team.chance.happens(0.8))
    await session.edit(CHANGELOG, withLine(repo.read(CHANGELOG), 1, `- ${branch}`, 0));
}

/** A third of all edits go to the first lines of five busy files. */
export async function editAndPush(team: Team, { session, repo }: Developer): Promise<void> {
  const { chance } = team;
  const isBusy = chance.happens(1 / 3);
  const path = chance.pick(isBusy ? [...SOURCES.slice(0, 4), DEPENDENCIES] : SOURCES);
  const place = chance.below(isBusy ? 3 : LINES);
  await session.edit(path, withLine(repo.read(path), place, `edit ${++team.serial}`));
  await session.shell('git commit -qam Change && git push -q -u origin HEAD');
}

/** By a squash, with both sides' entries kept in the changelog and the branch's lines elsewhere. */
export function squash({ server }: Team, branch: string, target: string): void {
  server.git('fetch', '-q');
  server.git('switch', '-q', '-C', target, `origin/${target}`);
  server.write('.git/info/attributes', `${CHANGELOG} merge=union\n`);
  server.git('merge', '-q', '--squash', '-X', 'theirs', `origin/${branch}`);
  server.git('commit', '-q', '--allow-empty', '-m', `Merge ${branch}`);
  server.git('push', '-q', 'origin', target);
}

/** A real conflict is settled on the branch first. Half of the merged branches are never deleted. */
export async function land(team: Team, developer: Developer, hasConflict: boolean): Promise<void> {
  const { session, repo, work } = developer;
  if (!work) return;
  repo.write('.git/info/attributes', `${CHANGELOG} merge=union\n`);
  if (hasConflict)
    await session.shell(`git merge -q --no-edit -X ours origin/${work.target} && git push -q`);
  repo.write('.git/info/attributes', '');
  squash(team, work.branch, work.target);
  if (team.chance.happens(0.5)) team.server.git('push', '-q', 'origin', '--delete', work.branch);
  await session.shell('git fetch -q --prune && git switch -q --detach origin/main');
  developer.work = undefined;
}

export function pushAsBot(team: Team): string {
  const { server, chance } = team;
  const branch = `dependabot/pip/update-${++team.serial}`;
  server.git('fetch', '-q');
  server.git('switch', '-q', '-c', branch, 'origin/main');
  server.write(
    DEPENDENCIES,
    withLine(server.read(DEPENDENCIES), chance.below(3), `pinned ${team.serial}`),
  );
  server.commit();
  server.git('push', '-q', 'origin', branch);
  return branch;
}

/** The files on which git stops between a developer's pushed branch and `other`, but for the changelog. */
export function stopsBetween({ repo }: Developer, other: string): string[] {
  const args = [
    'merge-tree',
    '--write-tree',
    '--name-only',
    '--no-messages',
    'HEAD',
    `origin/${other}`,
  ];
  const { stdout } = spawnSync('git', args, { cwd: repo.root, env: repo.env, encoding: 'utf8' });
  return stdout
    .split('\n')
    .slice(1)
    .filter((path) => path && path !== CHANGELOG);
}
