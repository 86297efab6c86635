/** Has git merge snapshots, off to the side. */

import { ensure, type Pair } from '../../shared/collections.js';
import { isDecoded } from '../../shared/paths.js';
import { type Conflict, type Merge, mergeCommits } from '../git/merge-tree.js';
import type { Entry } from '../git/objects.js';
import type { ObjectStore } from '../git/store.js';
import { type FileEdit, parseTree, readObjects, type TreeItems, writeTree } from '../git/trees.js';
import { batched } from '../platform/waiting.js';
import { type DiskEntry, differs, type Snapshot, snapshotOf } from './snapshot.js';

const SIGNATURE = 'Runi <> 0 +0000';

interface Request {
  pair: Pair<Snapshot>;
  /** Folders of objects, besides those of the two. */
  alternates?: string[];
}

/** git writes no object that one of `alternates` has, so `tree` is whole only with them. */
type Merged = Merge & { alternates: string[] };

export class Merger {
  /** Undefined where git cannot tell. Calls that are made together share their processes. */
  private readonly mergeOne = batched((requests: Request[]) => this.mergeAll(requests));
  private readonly readObject = batched((names: string[]) => readObjects(this.store, names));

  constructor(private readonly store: ObjectStore) {}

  /** Where git stops when it merges one with the other. */
  async merge(pair: Pair<Snapshot>): Promise<Conflict[] | undefined> {
    return (await this.mergeOne({ pair }))?.conflicts;
  }

  /** Where git stops when both are merged into `target`, in either order, and not with either alone. */
  async mergeInTurn(target: string, [a, b]: Pair<Snapshot>): Promise<Conflict[] | undefined> {
    const mergeAlone = (side: Snapshot): Promise<Merged | undefined> =>
      this.mergeOne({ pair: [snapshotOf(target), side] });
    const [withA, withB] = await Promise.all([mergeAlone(a), mergeAlone(b)]);
    if (!withA || !withB) return undefined;
    const mergeAfter = async (
      first: Snapshot,
      { tree, alternates }: Merged,
      second: Snapshot,
    ): Promise<Merged | undefined> => {
      const landed = await this.putCommit(tree, [target, await this.writeCommit(first)]);
      return this.mergeOne({ pair: [snapshotOf(landed), second], alternates });
    };
    const [afterA, afterB] = await Promise.all([mergeAfter(a, withA, b), mergeAfter(b, withB, a)]);
    if (!afterA || !afterB) return undefined;
    const stopsAlone = new Set([...withA.conflicts, ...withB.conflicts].flat());
    const conflicts = [...afterA.conflicts, ...afterB.conflicts];
    return conflicts.filter((paths) => !paths.some((path) => stopsAlone.has(path)));
  }

  private async mergeAll(requests: Request[]): Promise<(Merged | undefined)[]> {
    const written = new Map<string, Promise<string>>();
    const commitOf = (snapshot: Snapshot): Promise<string> =>
      ensure(written, snapshot.id, () => this.writeCommit(snapshot));
    const commits = await Promise.all(
      requests.map(({ pair: [a, b] }) => Promise.all([commitOf(a), commitOf(b)])),
    );
    const folders = requests.flatMap(({ pair, alternates = [] }) => [
      ...pair.flatMap(({ objects }) => objects ?? []),
      ...alternates,
    ]);
    const alternates = [...new Set(folders)];
    const merges = await mergeCommits(this.store, commits, alternates);
    return merges.map((merge) => merge && { ...merge, alternates });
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
    return this.putCommit(tree, head === undefined ? [] : [head]);
  }

  private async putCommit(tree: string, parents: string[]): Promise<string> {
    const links = parents.map((parent) => `parent ${parent}\n`).join('');
    const text = `tree ${tree}\n${links}author ${SIGNATURE}\ncommitter ${SIGNATURE}\n\n`;
    return this.store.put(await this.store.open(), 'commit', Buffer.from(text));
  }

  private readonly readTree = (name: string): Promise<TreeItems> =>
    this.store.cache.load(`tree ${name}`, async () => {
      const { id, content } = await this.readObject(name);
      return parseTree(content, id.length);
    });
}
