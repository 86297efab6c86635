/** Plays pairs as uncommitted work on two machines, and collects what each daemon says. */
import { rmSync } from 'node:fs';
import { groupBy } from '../../../shared/collections.js';
import type { Status } from '../../../shared/status.js';
import { MINUTE } from '../../../shared/timing.js';
import type { Edits, Texts } from '../../../test/support/break-cases.js';
import type { Checkout } from '../../../test/support/checkout.js';
import type { Machine } from '../../../test/support/machine.js';
import type { ScriptedSession } from '../../../test/support/session.js';
import { World } from '../../../test/support/world.js';
import type { Pair } from './pairs.js';

export interface Player {
  machine: Machine;
  repo: Checkout;
  session: ScriptedSession;
}

export async function players(world: World, files: Texts): Promise<[Player, Player]> {
  const { ana, bo } = await world.team(files);
  return [
    { ...ana, session: await ana.machine.session(ana.repo) },
    { ...bo, session: await bo.machine.session(bo.repo) },
  ];
}

/** The first status of the player's that passes `test`. */
export async function statusOnce(
  { machine, repo }: Player,
  test: (status: Status) => boolean,
): Promise<Status> {
  const deadline = performance.now() + 2 * MINUTE;
  for (let after: number | undefined; performance.now() < deadline; ) {
    after = (await machine.call('changed', { after })).revision;
    const status = await machine.call('status', { cwd: repo.root, cached: true });
    if (test(status)) return status;
  }
  throw new Error('The finding did not reach the teammate.');
}

function inFolder<Text>(folder: string, files: Record<string, Text>): [string, Text][] {
  return Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]);
}

async function write({ repo, session }: Player, edits: Edits): Promise<void> {
  const call = { tool_name: 'Bash', tool_input: { command: 'edit' }, tool_use_id: 'edit' };
  await session.hook('PreToolUse', call);
  for (const [path, text] of Object.entries(edits)) {
    if (text === null) rmSync(repo.path(path), { force: true });
    else repo.write(path, text);
  }
  await session.hook('PostToolUse', call);
}

/** For each pair, whether each of the two daemons warns. A round has one pair of each project. */
export async function play(pairs: Pair[]): Promise<Map<Pair, boolean[]>> {
  const byProject = groupBy(pairs, ({ project }) => project);
  const base: Texts = Object.fromEntries(
    [...byProject.keys()].flatMap(({ name, files }) => inFolder(name, files)),
  );
  const anchor = 'export const anchor = 0;\n';
  const world = new World();
  const warned = new Map<Pair, boolean[]>();
  try {
    const both = await players(world, { ...base, 'marker.ts': anchor });
    const written = { a: [] as string[], b: [] as string[] };
    for (let round = 0; warned.size < pairs.length; round++) {
      const playing = [...byProject.values()].flatMap((some) => some[round] ?? []);
      // Both sides add this last. Once it is found, all else of the round has been judged too.
      const line = `export const round${round} = 1;\n`;
      for (const [side, player, marked] of [
        ['a', both[0], line + anchor],
        ['b', both[1], anchor + line],
      ] as const) {
        const edits = playing.flatMap((pair) => inFolder(pair.project.name, pair[side]));
        const undone = written[side].map((path) => [path, base[path] ?? null]);
        written[side] = edits.map(([path]) => path);
        await write(player, Object.fromEntries([...undone, ...edits, ['marker.ts', marked]]));
        await player.machine.status(player.repo);
      }
      const isMarked = ({ overlaps }: Status): boolean =>
        overlaps.some(({ symbol }) => symbol === `round${round}`);
      const statuses = await Promise.all(both.map((player) => statusOnce(player, isMarked)));
      for (const pair of playing) {
        const warns = ({ overlaps, forecast }: Status): boolean =>
          [...overlaps, ...forecast].some(
            ({ kind, path }) => kind === 'breaks' && path.startsWith(`${pair.project.name}/`),
          );
        warned.set(pair, statuses.map(warns));
      }
    }
    return warned;
  } finally {
    await world.close();
  }
}
