/** Three worktrees on two machines, a clone without Runi that pushes, and one that stands for the git server. */

import { join } from 'node:path';
import { Checkout } from '../support/checkout.js';
import { FaultyGit } from '../support/faulty-git.js';
import { outsider } from '../support/forecast.js';
import type { Machine } from '../support/machine.js';
import { scratchEnvironment } from '../support/run.js';
import type { Relay, World } from '../support/world.js';

const FILES = 6;
const LINES = 40;

/** A machine whose git can be made to misbehave. */
export interface Host {
  machine: Machine;
  git: FaultyGit;
}

export interface Worker {
  /** The name of the worktree's folder. Its branches are NAME-1, NAME-2 and so on. */
  name: string;
  /** None for someone without Runi, whose work counts once it is pushed and fetched. */
  host?: Host;
  repo: Checkout;
  branch: string;
}

export interface Stage {
  world: World;
  relay: Relay;
  workers: Worker[];
  server: Checkout;
  /** Counts up, so that every new line, file and branch has a name of its own. */
  serial: number;
}

/** A file keeps its id through renames: `f3` in `lib/f3-17.txt`. */
export function idOf(path: string): string {
  return /([fn]\d+)[^/]*$/.exec(path)?.[1] ?? path;
}

/** It is valid in the one source file too. */
export function lineOf(name: string): string {
  return `export const ${name} = 1;\n`;
}

export function textOf(id: string): string {
  return Array.from({ length: LINES }, (_, line) => lineOf(`${id}_${line + 1}`)).join('');
}

export async function setStage(world: World): Promise<Stage> {
  const files = Array.from({ length: FILES }, (_, index) => [
    `d${index % 3}/f${index}.${index === 0 ? 'ts' : 'txt'}`,
    textOf(`f${index}`),
  ]);
  const origin = world.origin(Object.fromEntries(files));
  const relay = await world.relay();
  const start = (name: string, repo: Checkout, host?: Host): Worker => {
    repo.git('switch', '-q', '-c', `${name}-1`);
    // A local copy of main would stay behind, and only the server's moves here.
    repo.git('branch', '-q', '-D', 'main');
    return { name, host, repo, branch: `${name}-1` };
  };
  const workers: Worker[] = [];
  for (const [member, name] of [
    ['ana', 'a'],
    ['bo', 'c'],
  ] as const) {
    const git = new FaultyGit(join(world.root, `${member}-git`));
    const machine = world.machine(member, { PATH: git.path });
    const repo = new Checkout(machine.clone(origin, name).root, scratchEnvironment(machine.home));
    workers.push(start(name, repo, { machine, git }));
    await machine.call('join', { link: relay.invite(member) });
    await machine.call('track', { cwd: repo.root });
  }
  const first = workers[0] as Worker;
  const second = new Checkout(`${first.repo.root}-b`, first.repo.env);
  first.repo.git('worktree', 'add', '-q', '-b', 'b-1', second.root);
  workers.push({ name: 'b', host: first.host, repo: second, branch: 'b-1' });
  workers.push(start('p', outsider(world, origin, 'p')));
  return { world, relay, workers, server: outsider(world, origin, 'server'), serial: 1 };
}
