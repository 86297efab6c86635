/** Has git merge snapshots, off to the side. */

import { ensure } from '../../shared/collections.js';
import { isDecoded } from '../../shared/paths.js';
import { type Conflict, mergeCommits } from '../git/merge-tree.js';
import type { Entry } from '../git/objects.js';
import type { ObjectStore } from '../git/store.js';
import { type FileEdit, parseTree, readObjects, type TreeItems, writeTree } from '../git/trees.js';
import { batched } from '../platform/waiting.js';
import { type DiskEntry, differs, type Snapshot } from './snapshot.js';

const SIGNATURE = 'Runi <> 0 +0000';

export class Merger {
  /** Undefined where git cannot tell. Calls that are made together share their processes. */
  readonly merge = batched((pairs: [Snapshot, Snapshot][]) => this.mergeAll(pairs));
  private readonly readObject = batched((names: string[]) => readObjects(this.store, names));

  constructor(private readonly store: ObjectStore) {}

  private async mergeAll(pairs: [Snapshot, Snapshot][]): Promise<(Conflict[] | undefined)[]> {
    const written = new Map<string, Promise<string>>();
    const commitOf = (snapshot: Snapshot): Promise<string> =>
      ensure(written, snapshot.id, () => this.writeCommit(snapshot));
    const commits = await Promise.all(
      pairs.map(([a, b]) => Promise.all([commitOf(a), commitOf(b)])),
    );
    const edited = pairs.flat().filter(({ id, head }) => id !== head);
    const alternates = new Set(edited.flatMap(({ objects }) => objects ?? []));
    return mergeCommits(this.store, commits, [...alternates]);
  }

  /** In this store, which has the snapshot's contents or can reach them. */
  async writeCommit({ id, head, files }: Snapshot): Promise<string> {
    if (id === head) return head;
    const format = await this.store.open();
    const stored = (entry: DiskEntry): Entry => {
      if (!entry.knownBy) return entry;
      // A binary stand-in, for git to merge the other files. Its verdict on this one is not used.
      const blob = this.store.put(format, 'blob', Buffer.from(`\0${entry.blob}`));
      return { mode: entry.mode, blob };
    };
    const edits = [...files]
      .filter(([path, file]) => differs(file) && isDecoded(path))
      .map(([path, { after }]): FileEdit => [path, after && stored(after)]);
    const source = head === undefined ? undefined : { id: `${head}^{tree}`, read: this.readTree };
    const tree = await writeTree(this.store, edits, source);
    const parent = head === undefined ? '' : `parent ${head}\n`;
    const text = `tree ${tree}\n${parent}author ${SIGNATURE}\ncommitter ${SIGNATURE}\n\n`;
    return this.store.put(format, 'commit', Buffer.from(text));
  }

  private readonly readTree = (name: string): Promise<TreeItems> =>
    this.store.cache.load(`tree ${name}`, async () => {
      const { id, content } = await this.readObject(name);
      return parseTree(content, id.length);
    });
}
