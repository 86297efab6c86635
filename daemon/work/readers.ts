import { AttributeReader } from '../git/attributes.js';
import { BlobDiffer } from '../git/blob-diff.js';
import type { TreeChanges } from '../git/commits.js';
import { diffTrees, readEntries } from '../git/commits.js';
import type { Checkout } from '../git/locate.js';
import type { Entries } from '../git/objects.js';
import { RefReader } from '../git/ref-reader.js';
import { ObjectStore } from '../git/store.js';
import { Cache } from '../platform/cache.js';
import { Merger } from './merger.js';

/** What the worktrees of one daemon have in common. */
export class Clones {
  readonly cache = new Cache();
  private readonly refReaders = new Map<string, { reader: RefReader; users: number }>();

  /** Until `release` is called, all worktrees of the clone get this same reader. */
  refsOf({ commonDir }: Checkout): RefReader {
    const shared = this.refReaders.get(commonDir) ?? { reader: new RefReader(), users: 0 };
    this.refReaders.set(commonDir, shared);
    shared.users++;
    return shared.reader;
  }

  release({ commonDir }: Checkout): void {
    const shared = this.refReaders.get(commonDir);
    if (shared && --shared.users === 0) this.refReaders.delete(commonDir);
  }
}

/** What reading work through one worktree takes. */
export class Readers {
  readonly cache: Cache;
  readonly refs: RefReader;
  readonly store: ObjectStore;
  readonly attributes: AttributeReader;
  readonly blobs: BlobDiffer;
  readonly merger: Merger;

  /** `folder` is for this object alone. */
  constructor(
    readonly checkout: Checkout,
    private readonly clones: Clones,
    folder: string,
  ) {
    this.cache = clones.cache;
    this.refs = clones.refsOf(checkout);
    this.store = new ObjectStore(checkout, folder);
    this.attributes = new AttributeReader(checkout, this.cache);
    this.blobs = new BlobDiffer(this.store, this.cache);
    this.merger = new Merger(this.store, this.cache);
  }

  /** From one commit or tree to another. */
  diffTrees(from: string, to: string): Promise<TreeChanges> {
    return this.cache.load(`trees ${from} ${to}`, () => diffTrees(this.store, from, to));
  }

  /** The files that `tree` has at `paths`. */
  entriesAt(tree: string, paths: string[]): Promise<Entries> {
    const read = (unknown: string[]): Promise<Entries> => readEntries(this.store, tree, unknown);
    return this.cache.loadEach(`entry ${tree}`, paths, read);
  }

  close(): void {
    this.clones.release(this.checkout);
    this.store.remove();
  }
}
