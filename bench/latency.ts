/**
 * From a write on one machine to a teammate's daemon, through a relay, on 10,000 files.
 * Usage: latency [edit | shell | editor | grade | sweep [FILES]]
 */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Status } from '../shared/status.js';
import { MINUTE } from '../shared/timing.js';
import type { Checkout } from '../test/support/checkout.js';
import type { Machine } from '../test/support/machine.js';
import type { ScriptedSession } from '../test/support/session.js';
import { World } from '../test/support/world.js';
import { against, type Figure, type Measure, median } from './report.js';
import { rowOf, sizeOf } from './support/arguments.js';
import {
  contentOf,
  gitStatusTime,
  largeOrigin,
  letDaemonSettle,
  letIndexesSettle,
  pathOf,
} from './support/large-repo.js';

const FILES = 10_000;
const ROUNDS = 31;
const SWEEP = 1_000;
/** Lets both daemons finish with one round before the next, and a tool start after its hook. */
const PAUSE = 200;

interface Member {
  machine: Machine;
  repo: Checkout;
  session: ScriptedSession;
}

/** The hook payload of a tool that writes `path`. An editor sends none. */
type Tool = (repo: Checkout, path: string) => object | undefined;

const editTool: Tool = (repo, path) => ({
  tool_name: 'Write',
  tool_input: { file_path: repo.path(path) },
});
const shell: Tool = (_repo, path) => ({
  tool_name: 'Bash',
  tool_input: { command: `edit ${path}` },
});
const editor: Tool = () => undefined;

/** Returns when the files were written, which is where each measurement starts. */
async function write(
  { repo, session }: Member,
  tool: Tool,
  indexes: number[],
  text: string,
): Promise<{ at: number; hooked: Promise<unknown> }> {
  const call = tool(repo, pathOf(indexes[0] ?? 0));
  if (call) await session.hook('PreToolUse', call);
  await sleep(PAUSE);
  for (const index of indexes) repo.write(pathOf(index), contentOf(index, { 50: text }));
  const at = performance.now();
  return { at, hooked: call ? session.hook('PostToolUse', call) : Promise.resolve() };
}

/** When the daemon announced the first change after which its status passes `test`. */
async function arrival(
  { machine, repo }: Member,
  test: (status: Status) => boolean,
): Promise<number> {
  const deadline = performance.now() + MINUTE;
  for (let after: number | undefined; performance.now() < deadline; ) {
    after = (await machine.call('changed', { after })).revision;
    const at = performance.now();
    if (test(await machine.call('status', { cwd: repo.root, cached: true }))) {
      const answeredAt = performance.now();
      // The status can already have a change that came after the one announced.
      const { revision } = await machine.call('changed', {});
      return revision === after ? at : answeredAt;
    }
  }
  throw new Error('The edit did not reach the teammate.');
}

/** The teammate's own change is made first, and its parsing would take a core from what is timed. */
async function letParserFinish({ machine, repo }: Member): Promise<void> {
  for (let isReading = true; isReading; ) {
    await machine.status(repo);
    isReading =
      (await machine.call('plan', { cwd: repo.root, cached: true })).reading !== undefined;
  }
}

function holds(index: number): (status: Status) => boolean {
  const wanted = pathOf(index);
  return ({ sessions }) =>
    sessions.some(({ own, files }) => !own && files.some(({ path }) => path === wanted));
}

function conflictsOn(indexes: number[]): (status: Status) => boolean {
  return ({ overlaps }) => {
    const graded = new Set<string>(
      overlaps.filter(({ kind }) => kind === 'conflict').map(({ path }) => path),
    );
    return indexes.every((index) => graded.has(pathOf(index)));
  };
}

export async function run([word, size]: string[]): Promise<Figure[]> {
  const only = rowOf(word, ['edit', 'shell', 'editor', 'grade', 'sweep']);
  const swept = sizeOf(size, SWEEP);
  const world = new World();
  try {
    const origin = largeOrigin(world, FILES);
    const relay = await world.relay();
    const join = async (name: string): Promise<Member> => {
      const { machine, repo } = await world.member(name, relay.invite(name), origin);
      await letIndexesSettle([repo]);
      await letDaemonSettle(machine, repo);
      return { machine, repo, session: await machine.session(repo) };
    };
    const [ana, bo] = [await join('ana'), await join('bo')];
    const baseline = await gitStatusTime(ana.repo);

    const time = async (tool: Tool, indexes: number[], graded: boolean): Promise<number> => {
      if (graded) {
        await (await write(bo, shell, indexes, 'bo')).hooked;
        await letParserFinish(bo);
      }
      const arrived = arrival(bo, graded ? conflictsOn(indexes) : holds(indexes[0] ?? 0));
      const { at, hooked } = await write(ana, tool, indexes, 'ana');
      const [end] = await Promise.all([arrived, hooked]);
      return end - at;
    };
    const within = (measure: Measure, most: number): Figure => ({
      ...measure,
      baseline,
      target: { text: `${most} ms`, met: measure.value <= most },
    });

    // Each round takes a file that neither daemon has looked at, in a directory of its own.
    let next = SWEEP;
    const rounds = async (label: string, tool: Tool, graded = false): Promise<Measure> => {
      const samples: number[] = [];
      for (let round = 0; round < ROUNDS; round++) {
        next += 64;
        samples.push(await time(tool, [next], graded));
      }
      return { label: `${label}, median`, value: median(samples), unit: 'ms' };
    };
    const sweep = async (): Promise<Measure> => ({
      label: `${swept.toLocaleString('en')} changed files to their grades at the teammate's daemon`,
      value: await time(shell, [...Array(swept).keys()], true),
      unit: 'ms',
    });
    const rows: Record<NonNullable<typeof only>, () => Promise<Figure>> = {
      edit: async () =>
        against(
          await rounds("An edit tool's write to the teammate's daemon", editTool),
          baseline,
          0.5,
        ),
      shell: async () =>
        within(await rounds("A shell command's write to the teammate's daemon", shell), 150),
      editor: async () =>
        within(await rounds("An editor's save to the teammate's daemon", editor), 150),
      grade: async () =>
        within(
          await rounds(
            "An edit tool's write to its grade at the teammate's daemon",
            editTool,
            true,
          ),
          250,
        ),
      sweep: async () => against(await sweep(), baseline, 12),
    };
    const figures: Figure[] = [];
    for (const row of only ? [rows[only]] : Object.values(rows)) figures.push(await row());
    return figures;
  } finally {
    await world.close();
  }
}
