/** A base commit's files, and the changed ones on the disk, as `languages/` wants them. */
import { execFile } from 'node:child_process';
import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import {
  type ChangedFile,
  FOLDER,
  type Listing,
  type SourceTree,
} from '../../../languages/index.js';
import { LIMITS } from '../../../shared/limits.js';
import { SECOND } from '../../../shared/timing.js';
import { type GitObject, ObjectReader } from './object-reader.js';
import type { NamesRequest } from './request.js';

/** No character takes more than three bytes for each of its UTF-16 units. */
const MAX_BYTES = 3 * LIMITS.parsedFileLength;
const SEARCH_TIME = SECOND;
const SEARCHED_WORDS = 20;
const SEARCH_RESULTS = 20;

// With these, an edit that follows another starts no process.
const listings = new LRUCache<string, Listing>({
  maxSize: 30_000,
  sizeCalculation: ({ size }) => size + 1,
});
const smallTexts = new LRUCache<string, string>({
  maxSize: 1_000_000,
  maxEntrySize: 20_000,
  sizeCalculation: ({ length }) => length + 1,
});
const searches = new LRUCache<string, Promise<string[]>>({ max: 100 });

/** Each entry is `MODE NAME\0` and an id in bytes. Links and submodules are left out. */
function listingOf({ id, content }: GitObject): Listing {
  const listing = new Map<string, string>();
  for (let start = 0; start < content.length; ) {
    const [space, zero] = [content.indexOf(' ', start), content.indexOf(0, start)];
    const mode = content.toString('latin1', start, space);
    const name = content.toString('utf8', space + 1, zero);
    start = zero + 1 + id.length / 2;
    if (mode === '40000') listing.set(name, FOLDER);
    else if (mode.startsWith('100')) listing.set(name, content.toString('hex', zero + 1, start));
  }
  return listing;
}

export class GitTree implements SourceTree {
  readonly changes: ChangedFile[];
  private readonly objects: ObjectReader;
  /** By what stands in for its blob. */
  private readonly onDisk = new Map<string, string>();

  constructor(private readonly request: NamesRequest) {
    const { root, environment, changes, onDisk } = request;
    this.objects = new ObjectReader(root, environment);
    this.changes = onDisk ? changes.map((change) => this.asOnDisk(change)) : changes;
  }

  async list(folder: string): Promise<Listing> {
    const { base } = this.request;
    if (base === undefined || /^\.\.(?:\/|$)/.test(folder)) return new Map();
    const name = `${base}:${folder}`;
    const known = listings.get(name);
    if (known) return known;
    const slash = folder.lastIndexOf('/');
    const parent = folder === '' ? undefined : await this.list(folder.slice(0, Math.max(0, slash)));
    if (parent && parent.get(folder.slice(slash + 1)) !== FOLDER) return new Map();
    const tree = await this.objects.read(name);
    if (!tree) throw new Error('The clone lacks a tree of the base.');
    const listing = listingOf(tree);
    listings.set(name, listing);
    return listing;
  }

  async read(blob: string): Promise<string | undefined> {
    const file = this.onDisk.get(blob);
    if (file !== undefined) return readFileSync(file, 'utf8');
    const known = smallTexts.get(blob);
    if (known !== undefined || !/^[0-9a-f]+$/.test(blob)) return known;
    const content = (await this.objects.read(blob))?.content;
    const text = content && content.length <= MAX_BYTES ? content.toString() : undefined;
    if (text !== undefined) smallTexts.set(blob, text);
    return text;
  }

  /** Only work in progress can be half done, so no other is searched. */
  search(words: string[]): Promise<string[]> {
    const { root, environment, base, onDisk } = this.request;
    if (!onDisk || base === undefined) return Promise.resolve([]);
    const patterns = words.slice(0, SEARCHED_WORDS).flatMap((word) => ['-e', word]);
    const args = [
      'grep',
      '-lzwFI',
      '--no-color',
      '--no-recurse-submodules',
      ...patterns,
      base,
      '--',
    ];
    const options = { cwd: root, env: environment, timeout: SEARCH_TIME, windowsHide: true };
    const found =
      searches.get(args.join()) ??
      new Promise<string[]>((resolve) => {
        execFile('git', args, options, (_noMatchOrTimeout, output) => {
          const names = output.split('\0').slice(0, -1).slice(0, SEARCH_RESULTS);
          resolve(names.map((name) => name.slice(base.length + 1)));
        });
      });
    searches.set(args.join(), found);
    return found;
  }

  close(): void {
    this.objects.close();
  }

  /** The file may have changed again since its scan, so its stamp stands for its content. */
  private asOnDisk(change: ChangedFile): ChangedFile {
    if (change.after === undefined) return change;
    const file = join(this.request.root, change.path);
    const stats = lstatSync(file, { throwIfNoEntry: false });
    const stamp = `disk ${stats?.ino} ${stats?.ctimeMs} ${stats?.size} ${change.after}`;
    if (stats?.isFile() && stats.size <= MAX_BYTES) this.onDisk.set(stamp, file);
    return { ...change, after: stamp, ...(change.before === change.after && { before: stamp }) };
  }
}
