/** Three worktrees on two machines, and a clone without Runi that stands for the git server. */
import { Checkout } from '../support/checkout.js';
import type { Machine } from '../support/machine.js';
import { scratchEnvironment } from '../support/run.js';
import type { World } from '../support/world.js';

const FILES = 6;
const LINES = 40;

export interface Seat {
  /** The name of the worktree's folder. Its branches are NAME-1, NAME-2 and so on. */
  name: string;
  machine: Machine;
  repo: Checkout;
  branch: string;
}

export interface Stage {
  seats: Seat[];
  server: Checkout;
  /** Counts up, so that every new line, file and branch has a name of its own. */
  serial: number;
}

/** A file keeps its id through renames: `f3` in `lib/f3-17.txt`. */
export function idOf(path: string): string {
  return /([fn]\d+)[^/]*$/.exec(path)?.[1] ?? path;
}

export function textOf(id: string): string {
  return Array.from({ length: LINES }, (_, line) => `${id} line ${line + 1}\n`).join('');
}

export async function setStage(world: World): Promise<Stage> {
  const files = Object.fromEntries(
    Array.from({ length: FILES }, (_, index) => [
      `d${index % 3}/f${index}.txt`,
      textOf(`f${index}`),
    ]),
  );
  const origin = world.origin(files);
  const relay = await world.relay();
  const seats: Seat[] = [];
  for (const [member, name] of [
    ['ana', 'a'],
    ['bo', 'c'],
  ] as const) {
    const machine = world.machine(member);
    const repo = machine.clone(origin, name);
    repo.git('switch', '-q', '-c', `${name}-1`);
    // A local copy of main would stay behind, and only the server's moves here.
    repo.git('branch', '-q', '-D', 'main');
    await machine.call('join', { link: relay.invite(member) });
    await machine.call('track', { cwd: repo.root });
    seats.push({ name, machine, repo, branch: `${name}-1` });
  }
  const first = seats[0] as Seat;
  const second = new Checkout(`${first.machine.home}/b`, first.repo.env);
  first.repo.git('worktree', 'add', '-q', '-b', 'b-1', second.root);
  seats.push({ name: 'b', machine: first.machine, repo: second, branch: 'b-1' });
  const server = new Checkout(`${world.root}/server`, scratchEnvironment(world.root));
  first.repo.git('clone', '-q', origin, server.root);
  return { seats, server, serial: 1 };
}
