/** Compares any number of pairs of blobs in one git process, and remembers the answers. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { LIMITS } from '../../shared/limits.js';
import { makePrivateDirectory } from '../../shared/node/home.js';
import type { Checkout } from './checkout.js';
import { blobSizes } from './commits.js';
import { type ObjectFormat, readConfig } from './config.js';
import { MODES, objectId } from './objects.js';
import { type FilePatch, PATCH_OPTIONS, parsePatch } from './patch.js';
import { runGit } from './run.js';

export type BlobPair = [before: string, after: string];

/** Bounds the patch text that is in memory at once. */
const PAIRS_PER_PROCESS = 200;
const HUNKS_KEPT = 50_000;

/** A loose tree whose files are named by their place in `blobs`. Returns its id. */
function writeTree(objects: string, format: ObjectFormat, blobs: string[]): string {
  const content = Buffer.concat(
    blobs.flatMap((blob, index) => [
      Buffer.from(`${MODES.file} ${nameAt(index)}\0`),
      Buffer.from(blob, 'hex'),
    ]),
  );
  const id = objectId(format, 'tree', content);
  const header = Buffer.from(`tree ${content.length}\0`);
  mkdirSync(join(objects, id.slice(0, 2)), { recursive: true });
  writeFileSync(
    join(objects, id.slice(0, 2), id.slice(2)),
    deflateSync(Buffer.concat([header, content])),
  );
  return id;
}

/** Padded, since a tree is sorted by name. */
function nameAt(index: number): string {
  return String(index).padStart(4, '0');
}

export class BlobDiffer {
  private readonly known = new LRUCache<string, FilePatch>({
    maxSize: HUNKS_KEPT,
    sizeCalculation: ({ hunks = [] }) => 2 + hunks.length,
  });

  private gathering: { all: BlobPair[][]; patches: Promise<Map<string, FilePatch>> } | undefined;

  constructor(
    private readonly checkout: Checkout,
    private readonly scratch: string,
  ) {}

  /**
   * In the order of `pairs`. A patch has no hunks where the clone lacks a blob, or it is too large.
   * Calls that are made together share their processes.
   */
  async compare(pairs: BlobPair[]): Promise<FilePatch[]> {
    if (!this.gathering) {
      const all: BlobPair[][] = [];
      const patches = Promise.resolve().then(() => {
        this.gathering = undefined;
        return this.read(all.flat());
      });
      this.gathering = { all, patches };
    }
    this.gathering.all.push(pairs);
    const patches = await this.gathering.patches;
    return pairs.map((pair) => patches.get(pair.join()) ?? {});
  }

  private async read(pairs: BlobPair[]): Promise<Map<string, FilePatch>> {
    const patches = new Map<string, FilePatch>();
    const unknown = new Map<string, BlobPair>();
    for (const pair of pairs) {
      const key = pair.join();
      const known = pair[0] === pair[1] ? { hunks: [] } : this.known.get(key);
      if (known) patches.set(key, known);
      else unknown.set(key, pair);
    }
    const sizes = await blobSizes(this.checkout, [...unknown.values()].flat());
    const comparable = [...unknown.values()].filter((pair) =>
      pair.every((blob) => (sizes.get(blob) ?? Infinity) <= LIMITS.gradedFileBytes),
    );
    while (comparable.length > 0) {
      const batch = comparable.splice(0, PAIRS_PER_PROCESS);
      const read = await this.diff(batch);
      for (const [index, pair] of batch.entries()) {
        const patch = read.get(nameAt(index)) ?? {};
        patches.set(pair.join(), patch);
        this.known.set(pair.join(), patch);
      }
    }
    return patches;
  }

  /** The two trees lie in a folder of Runi's, which git reads beside the repository's objects. */
  private async diff(pairs: BlobPair[]): Promise<Map<string, FilePatch>> {
    const { objectFormat } = await readConfig(this.checkout);
    makePrivateDirectory(this.scratch);
    const objects = mkdtempSync(join(this.scratch, 'objects-'));
    try {
      const befores = pairs.map(([before]) => before);
      const afters = pairs.map(([, after]) => after);
      const trees = [befores, afters].map((blobs) => writeTree(objects, objectFormat, blobs));
      const args = ['diff-tree', ...PATCH_OPTIONS, ...trees];
      return parsePatch((await runGit(this.checkout, args, { objects })).stdout);
    } finally {
      rmSync(objects, { recursive: true, force: true });
    }
  }
}
