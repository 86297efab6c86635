/** The folders under Runi's home in which trials run. They are reused, and bounded in count and size. */

import { existsSync, lstatSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { LIMITS } from '../../shared/limits.js';
import { type Home, makePrivateDirectory } from '../../shared/node/home.js';
import { shortHash } from '../../shared/node/ids.js';
import { StoredFile } from '../../shared/node/stored-file.js';
import { HOUR } from '../../shared/timing.js';
import type { Context } from '../context.js';
import { holdersOf, takeLock } from '../lock.js';

const PER_CLONE = 2;
const RETRY = 200;

const stateSchema = z.object({
  /** The setup that has run on the present manifests, and the untracked files that it left. */
  setup: z.string().optional(),
  installed: z.array(z.string()).default([]),
  copied: z
    .object({ files: z.array(z.string()), folders: z.array(z.string()) })
    .default({ files: [], folders: [] }),
  /** The command that passed here last. What any other run has left may be another's output, or half of it. */
  passed: z.string().optional(),
  /** False while files are being replaced, so that what a kill leaves is not built on. */
  isWhole: z.boolean().default(false),
  usedAt: z.number().default(0),
  bytes: z.number().default(0),
  measuredAt: z.number().default(0),
});
export type FolderState = z.infer<typeof stateSchema>;

export function trialsIn({ root }: Home): string {
  return join(root, 'trials');
}

export class Folder {
  readonly tree: string;
  state: FolderState;
  private readonly file: StoredFile<FolderState>;

  constructor(readonly path: string) {
    this.tree = join(path, 'tree');
    // One whose state is damaged is made anew.
    this.file = new StoredFile(
      join(path, 'state.json'),
      { version: 1, schema: stateSchema },
      () => {},
    );
    this.state = this.file.read() ?? stateSchema.parse({});
  }

  save(changes: Partial<FolderState>): void {
    this.state = { ...this.state, ...changes };
    this.file.write(this.state);
  }

  empty(): void {
    this.save(stateSchema.parse({}));
    rmSync(this.tree, { recursive: true, force: true, maxRetries: 3 });
  }
}

function sizeOf(path: string): number {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  return readdirSync(path).reduce((bytes, name) => bytes + sizeOf(join(path, name)), 0);
}

function lockOf(path: string): string {
  return join(path, '..', '..', 'locks', basename(path));
}

/** The ids of the processes that run a trial now. */
export async function runningTrials(home: Home): Promise<number[]> {
  const all = join(trialsIn(home), 'folders');
  const locks = (existsSync(all) ? readdirSync(all) : []).map((name) => lockOf(join(all, name)));
  const holders = await Promise.all(locks.map(holdersOf));
  return holders.flat().map((name) => Number.parseInt(name, 10));
}

/** Removes those that were used longest ago. */
async function keepWithinLimits(all: string): Promise<void> {
  const folders = readdirSync(all).map((name) => new Folder(join(all, name)));
  let room = LIMITS.trialFoldersBytes;
  for (const [place, folder] of folders.sort((a, b) => b.state.usedAt - a.state.usedAt).entries()) {
    room -= folder.state.bytes;
    const unlock =
      (room < 0 || place >= LIMITS.trialFolders) && (await takeLock(lockOf(folder.path)));
    if (!unlock) continue;
    try {
      folder.empty();
      rmSync(folder.path, { recursive: true });
    } finally {
      unlock();
    }
  }
}

/** Has `use` work in a folder of the clone's that nothing else is using, and waits for one if need be. */
export async function inFolder<Result>(
  { home, signal, progress }: Context,
  commonDir: string,
  use: (folder: Folder) => Promise<Result>,
): Promise<Result> {
  makePrivateDirectory(join(trialsIn(home), 'folders'));
  // Programs print real paths, which are to be recognised in their output.
  const all = realpathSync.native(join(trialsIn(home), 'folders'));
  for (let tries = 0; ; tries++) {
    const path = join(all, `${shortHash(commonDir, 12)}-${tries % PER_CLONE}`);
    const unlock = await takeLock(lockOf(path));
    if (!unlock && tries % PER_CLONE === PER_CLONE - 1) {
      progress?.('Waiting for another trial to end');
      await sleep(RETRY * (1 + Math.random()), undefined, { signal });
    }
    if (!unlock) continue;
    const folder = new Folder(path);
    try {
      return await use(folder);
    } finally {
      const isDue = Date.now() - folder.state.measuredAt > HOUR;
      if (isDue) folder.save({ bytes: sizeOf(path), measuredAt: Date.now() });
      unlock();
      if (isDue) await keepWithinLimits(all);
    }
  }
}
