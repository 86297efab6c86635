/** Plays merges as work in progress on two machines, and collects what Runi and git say of each. */
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { OverlapStatus } from '../../shared/status.js';
import type { Checkout } from '../../test/support/checkout.js';
import type { Machine } from '../../test/support/machine.js';
import type { MergeCase } from '../../test/support/merges.js';
import { World } from '../../test/support/world.js';

export interface Verdicts {
  /** What each of the two daemons says, once both have fetched. */
  runi: (OverlapStatus | undefined)[];
  /** What the daemon on the older base said before it had fetched the newer. */
  beforeFetch: OverlapStatus | undefined;
  /** Whether `git merge` of the two branches stops on the file. */
  conflicts: boolean;
}

interface Side {
  machine: Machine;
  repo: Checkout;
}

function pathOf(index: number): string {
  return `case-${index}.txt`;
}

function writeAll(repo: Checkout, cases: MergeCase[], version: keyof MergeCase): void {
  for (const [index, merge] of cases.entries()) {
    writeFileSync(repo.path(pathOf(index)), merge[version] ?? merge.base, 'latin1');
  }
}

/** Lands one version of every file on main, and brings `clones` up to it. */
function land(via: Checkout, cases: MergeCase[], version: keyof MergeCase, clones: Side[]): void {
  writeAll(via, cases, version);
  via.commit();
  via.git('push', '-q');
  for (const { repo } of clones) repo.git('pull', '-q');
}

async function work(side: Side, cases: MergeCase[], version: 'ours' | 'theirs'): Promise<void> {
  side.repo.git('switch', '-q', '-c', version);
  const session = await side.machine.session(side.repo);
  const call = { tool_name: 'Bash', tool_input: { command: 'edit' }, tool_use_id: version };
  await session.hook('PreToolUse', call);
  writeAll(side.repo, cases, version);
  await session.hook('PostToolUse', call);
}

/** The overlaps by path, once two looks a second apart agree. */
async function settledOverlaps({ machine, repo }: Side): Promise<Map<string, OverlapStatus>> {
  let before = '';
  for (let tries = 0; tries < 120; tries++) {
    const { overlaps } = await machine.status(repo);
    const grades = overlaps.map(({ path, kind }) => `${path} ${kind}`).join();
    if (grades !== '' && grades === before) return new Map(overlaps.map((o) => [o.path, o]));
    before = grades;
    await sleep(1_000);
  }
  throw new Error('The grades did not settle.');
}

function conflictsInRealMerge(ours: Checkout, theirs: Checkout): Set<string> {
  ours.commit();
  theirs.commit();
  ours.git('fetch', '-q', theirs.root, 'theirs');
  const options = { cwd: ours.root, env: ours.env, encoding: 'utf8' } as const;
  const { status, stderr } = spawnSync('git', ['merge', '--no-edit', 'FETCH_HEAD'], options);
  const stopped = ours.git('diff', '--name-only', '--diff-filter=U');
  // A merge that was never made would otherwise pass for a clean one.
  if (status !== 0 && stopped === '') throw new Error(`git merge failed: ${stderr}`);
  return new Set(stopped.split('\n'));
}

export async function play(cases: MergeCase[]): Promise<Verdicts[]> {
  const world = new World();
  try {
    const { origin, ana, bo } = await world.team();
    const integrator = world.machine('integrator').clone(origin);
    land(integrator, cases, 'base', [ana, bo]);
    if (cases.some(({ main }) => main !== undefined)) land(integrator, cases, 'main', [bo]);
    await work(ana, cases, 'ours');
    await work(bo, cases, 'theirs');

    const atBo = await settledOverlaps(bo);
    const beforeFetch = await settledOverlaps(ana);
    ana.repo.git('fetch', '-q');
    const atAna = await settledOverlaps(ana);
    const stopped = conflictsInRealMerge(ana.repo, bo.repo);

    return cases.map((_, index) => ({
      runi: [atAna.get(pathOf(index)), atBo.get(pathOf(index))],
      beforeFetch: beforeFetch.get(pathOf(index)),
      conflicts: stopped.has(pathOf(index)),
    }));
  } finally {
    await world.close();
  }
}
