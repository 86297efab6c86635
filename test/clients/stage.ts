import { expect } from 'vitest';
import type { Checkout } from '../support/checkout.js';
import type { Machine } from '../support/machine.js';
import { useWorld } from '../support/use-world.js';
import { freePort, numberedLines } from '../support/world.js';
import type { Client } from './clients.js';
import { RealAgent } from './real-agent.js';

export const SHARED = 'src/shared.ts';
/** As it stands in the JSON of a model request. */
export const WARNING = `CONFLICT \\"${SHARED}\\"`;

async function setUp(client: Client, machine: Machine, repo: Checkout): Promise<RealAgent> {
  const agent = new RealAgent(client, repo, machine.home, await freePort());
  await agent.prepare();
  const setup = await machine.runi(['setup', '--agent', client.name, '--yes'], repo.root);
  expect(setup.code, setup.stdout + setup.stderr).toBe(0);
  return agent;
}

/** "AGENT PATH" for each file that one of the machine's own sessions holds. */
async function heldBy(machine: Machine, repo: Checkout): Promise<string[]> {
  const own = (await machine.status(repo)).sessions.filter((session) => session.own);
  return own.flatMap(({ agent, files }) => files.map(({ path }) => `${agent} ${path}`)).sort();
}

/** The real client on a machine with no team. */
export async function alone(client: Client) {
  const world = useWorld();
  const machine = world.machine('ana');
  const repo = machine.clone(world.origin());
  const agent = await setUp(client, machine, repo);
  return { machine, repo, agent, held: () => heldBy(machine, repo) };
}

/** The real client on ana's machine, and a session on bo's that holds the shared file. */
export async function withTeammate(client: Client) {
  const { ana, bo } = await useWorld().team();
  const agent = await setUp(client, ana.machine, ana.repo);
  const teammate = await bo.machine.session(bo.repo);
  await teammate.edit(SHARED, 'theirs\n');
  const status = () => ana.machine.status(ana.repo);
  const theirs = async () => (await status()).sessions.find(({ member }) => member === 'bo');
  await expect.poll(theirs).toMatchObject({ files: [{ path: SHARED }] });
  return {
    ...ana,
    agent,
    theirs,
    async theyEdit(path: string, lines: Record<number, string>) {
      await teammate.edit(path, numberedLines(100, lines));
      await bo.machine.status(bo.repo);
      await expect.poll(async () => (await theirs()).files).toContainEqual({ path });
    },
    ours: async () => (await status()).sessions.filter(({ own }) => own),
    held: () => heldBy(ana.machine, ana.repo),
    theyClaim: (pattern: string) =>
      bo.machine.call('claim', {
        cwd: bo.repo.root,
        patterns: [pattern],
        caller: { session: teammate.id },
      }),
    untilConflict: () =>
      expect.poll(status).toMatchObject({ overlaps: [{ path: SHARED, kind: 'conflict' }] }),
  };
}
