import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Checkout } from '../../test/support/checkout.js';
import type { Machine } from '../../test/support/machine.js';
import { scratchEnvironment } from '../../test/support/run.js';
import type { World } from '../../test/support/world.js';
import { type Measure, median, timed } from '../report.js';
import { sourceFile } from './source-file.js';

const FILES_PER_DIRECTORY = 8;
const DIRECTORIES_PER_PACKAGE = 25;

export function pathOf(index: number): string {
  const directory = Math.floor(index / FILES_PER_DIRECTORY);
  const owner = Math.floor(directory / DIRECTORIES_PER_PACKAGE);
  return `packages/p${owner}/m${directory % DIRECTORIES_PER_PACKAGE}/file-${index}.ts`;
}

export function contentOf(index: number, replaced: Record<number, string> = {}): string {
  return sourceFile({ 1: `file ${index}`, ...replaced });
}

/** A bare repository with `count` different files, eight to a directory. */
export function largeOrigin(world: World, count: number): string {
  const origin = join(world.root, `files-${count}.git`);
  const env = scratchEnvironment(world.root);
  const files = Array.from({ length: count }, (_, index) => {
    const content = contentOf(index);
    return `M 100644 inline ${pathOf(index)}\ndata ${content.length}\n${content}`;
  });
  const commit =
    'commit refs/heads/main\ncommitter Test <test@example.com> 1700000000 +0000\ndata 0\n';
  execFileSync('git', ['init', '-q', '--bare', '-b', 'main', origin], { env });
  execFileSync('git', ['fast-import', '--quiet'], {
    cwd: origin,
    env,
    input: commit + files.join(''),
  });
  return origin;
}

/** Until its index is written again, git rereads each file that is as new as the index. */
export async function letIndexesSettle(repos: Checkout[]): Promise<void> {
  await sleep(1_100);
  for (const repo of repos) repo.git('status', '--porcelain');
}

/** Waits until the daemon has stopped adding watches, and has scanned. */
export async function letDaemonSettle(machine: Machine, repo: Checkout): Promise<void> {
  for (let last = -1, watched = 0; watched === 0 || watched !== last; await sleep(2_000)) {
    const { watchers } = await machine.call('health', {});
    [last, watched] = [watched, watchers.reduce((sum, { directories }) => sum + directories, 0)];
  }
  await machine.status(repo);
}

export async function gitStatusTime(repo: Checkout): Promise<Measure> {
  const samples: number[] = [];
  for (let round = 0; round < 9; round++) {
    samples.push(await timed(() => repo.git('--no-optional-locks', 'status', '--porcelain')));
  }
  return { label: 'git status', value: median(samples), unit: 'ms' };
}
