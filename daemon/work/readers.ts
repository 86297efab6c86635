import { AttributeReader } from '../git/attributes.js';
import { BlobDiffer } from '../git/blob-diff.js';
import type { Checkout } from '../git/locate.js';
import type { PushedHeads } from '../git/pushed-heads.js';
import { type RefReader, refReaderOf } from '../git/ref-reader.js';
import { ObjectStore } from '../git/store.js';
import type { Cache } from '../platform/cache.js';
import { Merger } from './merger.js';

/** What reading work through one worktree takes. */
export class Readers {
  readonly refs: RefReader;
  readonly store: ObjectStore;
  readonly attributes: AttributeReader;
  readonly blobs: BlobDiffer;
  readonly merger: Merger;

  /** `folder` is for this object alone. */
  constructor(
    readonly checkout: Checkout,
    readonly cache: Cache,
    folder: string,
    readonly pushedHeads?: PushedHeads,
  ) {
    this.refs = refReaderOf(checkout, cache);
    this.store = new ObjectStore(checkout, cache, folder);
    this.attributes = new AttributeReader(this.store);
    this.blobs = new BlobDiffer(this.store);
    this.merger = new Merger(this.store);
  }
}
