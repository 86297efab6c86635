/** One side's tree, before or after its changes, read no further than is asked. */
import { ensure } from '../shared/collections.js';
import { parentOf } from '../shared/paths.js';

/** In a listing, in place of a blob. */
export const FOLDER = 'folder';

export type Listing = ReadonlyMap<string, string>;

/** A commit's tree. A blob is any string that stands for one content and no other. */
export interface SourceTree {
  /** Names with their blobs. Empty where there is no such folder; the root is `''`. */
  list(folder: string): Promise<Listing>;
  /** Undefined for what is unreadable or too large. */
  read(blob: string): Promise<string | undefined>;
  /** Some of the files that hold one of these words. */
  search(words: string[]): Promise<string[]>;
  /** The tree of a first-parent ancestor. Undefined where the history is shorter. */
  earlier(commits: number): Promise<SourceTree | undefined>;
  /** The tree that the work's branch had before its latest rebases and merges, if that is known. */
  former(): SourceTree | undefined;
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function stemOf(path: string): string {
  return path.replace(/(?:\.d)?\.[^./]+$/, '');
}

/** The root is `''`, and a path that leaves it starts with `..`. */
export function joinPath(...parts: string[]): string {
  const segments: string[] = [];
  for (const segment of parts.flatMap((part) => part.split('/'))) {
    if (segment === '..' && segments.length > 0 && segments.at(-1) !== '..') segments.pop();
    else if (segment !== '' && segment !== '.') segments.push(segment);
  }
  return segments.join('/');
}

/** The folders around a path, nearest first, down to the root. */
export function foldersAround(path: string): string[] {
  const folder = parentOf(path);
  return folder === '' ? [''] : [folder, ...foldersAround(folder)];
}

export class Files {
  private readonly listings = new Map<string, Promise<Listing>>();
  /** By folder and name: a blob, nothing for a file that is absent, or FOLDER for one below. */
  private readonly overlay = new Map<string, Map<string, string | undefined>>();
  private readonly derived = new Map<string, Promise<unknown>>();

  constructor(
    private readonly tree: SourceTree,
    blobs: Iterable<[path: string, blob: string | undefined]>,
  ) {
    for (const [path, blob] of blobs) {
      let [entry, value] = [path, blob];
      for (const folder of foldersAround(path)) {
        ensure(this.overlay, folder, () => new Map()).set(nameOf(entry), value);
        [entry, value] = [folder, FOLDER];
      }
    }
  }

  list(folder: string): Promise<Listing> {
    return ensure(this.listings, folder, async () => {
      const stored = await this.tree.list(folder);
      const changed = this.overlay.get(folder);
      if (!changed) return stored;
      const listing = new Map(stored);
      for (const [name, blob] of changed) {
        const emptied = blob === FOLDER && (await this.list(joinPath(folder, name))).size === 0;
        if (blob === undefined || emptied) listing.delete(name);
        else listing.set(name, blob);
      }
      return listing;
    });
  }

  async blobOf(path: string): Promise<string | undefined> {
    const blob = (await this.list(parentOf(path))).get(nameOf(path));
    return blob === FOLDER ? undefined : blob;
  }

  async has(path: string): Promise<boolean> {
    return (await this.blobOf(path)) !== undefined;
  }

  async existing(paths: string[]): Promise<string[]> {
    const present = await Promise.all(paths.map((path) => this.has(path)));
    return paths.filter((_, index) => present[index]);
  }

  async read(path: string): Promise<string | undefined> {
    const blob = await this.blobOf(path);
    return blob && this.tree.read(blob);
  }

  /** Works something out once for this tree. One `key` must always mean one type. */
  once<Result>(key: string, work: () => Promise<Result>): Promise<Result> {
    return ensure(this.derived, key, work) as Promise<Result>;
  }
}
