import { expect } from 'vitest';
import type { OverlapStatus } from '../../shared/status.js';
import type { Checkout } from './checkout.js';
import type { Machine } from './machine.js';
import type { ScriptedSession } from './session.js';
import { useWorld } from './use-world.js';

export interface Worker {
  machine: Machine;
  repo: Checkout;
  session: ScriptedSession;
}

export async function worker(machine: Machine, repo: Checkout): Promise<Worker> {
  return { machine, repo, session: await machine.session(repo) };
}

/** Two members of a team, each with a live session in a clone of their own. */
export async function usePair(files?: Record<string, string>) {
  const world = useWorld();
  const { origin, relay, ...members } = await world.team(files);
  const ana = await worker(members.ana.machine, members.ana.repo);
  const bo = await worker(members.bo.machine, members.bo.repo);
  return { world, origin, relay, ana, bo };
}

/** One person with no relay, and a live session in each of two worktrees. */
export async function useTwoWorktrees() {
  const world = useWorld();
  const machine = world.machine('ana');
  const repo = machine.clone(world.origin());
  await machine.call('track', { cwd: repo.root });
  const first = await worker(machine, repo);
  const second = await worker(machine, repo.worktree('second'));
  return { world, machine, first, second };
}

export function claim({ machine, repo, session }: Worker, ...patterns: string[]) {
  return machine.call('claim', { cwd: repo.root, caller: { session: session.id }, patterns });
}

export function release({ machine, repo, session }: Worker, ...patterns: string[]) {
  return machine.call('release', { cwd: repo.root, caller: { session: session.id }, patterns });
}

/** Every claimed pattern that this worker's status shows. */
export async function claimsSeen({ machine, repo }: Worker): Promise<string[]> {
  const { sessions } = await machine.status(repo);
  return sessions.flatMap(({ claims }) => claims.map(({ pattern }) => pattern)).sort();
}

/** Waits until this worker's status has these overlaps, by path, and no other. */
export async function expectOverlaps(
  { machine, repo }: Worker,
  expected: Record<string, Partial<OverlapStatus>>,
): Promise<void> {
  const overlaps = async () => {
    const status = await machine.status(repo);
    return Object.fromEntries(status.overlaps.map((overlap) => [overlap.path, overlap]));
  };
  await expect.poll(overlaps).toMatchObject(expected);
  expect(Object.keys(await overlaps()).sort()).toEqual(Object.keys(expected).sort());
}
