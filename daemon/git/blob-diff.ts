/** Compares any number of pairs of blobs in one git process. */

import { uniqueBy } from '../../shared/collections.js';
import { LIMITS } from '../../shared/limits.js';
import { batched } from '../platform/waiting.js';
import { blobSizes } from './commits.js';
import { MODES } from './objects.js';
import { type FilePatch, PATCH_OPTIONS, parsePatch } from './patch.js';
import { GitFailure, runGit } from './run.js';
import type { ObjectStore } from './store.js';
import { type FileEdit, writeTree } from './trees.js';

/** A file that one side lacks is compared with an empty one. */
export type BlobPair = [before: string | undefined, after: string | undefined];

/** These bound the patch text that is in memory at once. */
const PAIRS_PER_PROCESS = 500;
const PROCESSES = 2;

/** Runs a diff of two trees whose files are named by their place in `pairs`. */
async function diffPairs(store: ObjectStore, pairs: BlobPair[], flags: string[]): Promise<Buffer> {
  const format = await store.open();
  const treeOf = (side: 0 | 1): Promise<string> => {
    const blobs = pairs.map((pair) => pair[side] ?? store.put(format, 'blob', Buffer.alloc(0)));
    const files = blobs.map((blob, place): FileEdit => [String(place), { mode: MODES.file, blob }]);
    return writeTree(store, files);
  };
  const trees = [await treeOf(0), await treeOf(1)];
  return (await runGit(store, ['diff-tree', ...flags, ...trees])).stdout;
}

async function readPatches(store: ObjectStore, pairs: BlobPair[]): Promise<FilePatch[]> {
  const byPlace = await parsePatch(await diffPairs(store, pairs, PATCH_OPTIONS));
  const patches = pairs.map((_, place) => byPlace.get(String(place)) ?? { hunks: [] });
  // git calls a file binary for its size too, and merges that one by lines all the same.
  const blobs = pairs.filter((_, place) => patches[place]?.binary).flat();
  const sizes = await blobSizes(store, blobs);
  const isLarge = (blob = ''): boolean => (sizes.get(blob) ?? 0) > LIMITS.gradedFileBytes;
  return patches.map((patch, place) => (patch.binary && pairs[place]?.some(isLarge) ? {} : patch));
}

export class BlobDiffer {
  private readonly read = batched((pairs: BlobPair[]) => this.readAll(pairs));

  constructor(private readonly store: ObjectStore) {}

  /**
   * In the order of `pairs`. A patch has no hunks where the clone lacks a blob, or it is too large.
   * Calls that are made together share their processes.
   */
  compare(pairs: BlobPair[]): Promise<FilePatch[]> {
    const patchOf = (pair: BlobPair): FilePatch | Promise<FilePatch> =>
      pair[0] === pair[1] ? { hunks: [] } : (this.known(pair) ?? this.read(pair));
    return Promise.all(pairs.map(patchOf));
  }

  /** A patch for people. Empty where the clone lacks a blob. */
  async asText(pair: BlobPair): Promise<string> {
    const [present] = await this.present([pair]);
    return present ? (await diffPairs(this.store, [pair], ['--patch'])).toString() : '';
  }

  private known(pair: BlobPair): FilePatch | undefined {
    return this.store.cache.get<FilePatch>(`patch ${pair}`)?.value;
  }

  private async readAll(pairs: BlobPair[]): Promise<FilePatch[]> {
    // The process before this one may have had some of them.
    const patches = new Map(pairs.map((pair) => [`${pair}`, this.known(pair)]));
    const read = async (some: BlobPair[]): Promise<void> => {
      const found = some.length > 0 ? await readPatches(this.store, some) : [];
      for (const [place, pair] of some.entries()) {
        patches.set(`${pair}`, found[place]);
        this.store.cache.set(`patch ${pair}`, found[place]);
      }
    };
    const distinct = uniqueBy(pairs, String).filter((pair) => !patches.get(`${pair}`));
    const readRest = async (): Promise<void> => {
      while (distinct.length > 0) {
        const some = distinct.splice(0, PAIRS_PER_PROCESS);
        // One blob that is missing, as in a partial clone, fails the whole command.
        await read(some).catch(async (error: unknown) => {
          const present = error instanceof GitFailure ? await this.present(some) : some;
          if (present.length === some.length) throw error;
          await read(present);
        });
      }
    };
    await Promise.all(Array.from({ length: PROCESSES }, readRest));
    return pairs.map((pair) => patches.get(`${pair}`) ?? {});
  }

  private async present(pairs: BlobPair[]): Promise<BlobPair[]> {
    const sizes = await blobSizes(this.store, pairs.flat());
    return pairs.filter((pair) => pair.every((blob) => blob === undefined || sizes.has(blob)));
  }
}
