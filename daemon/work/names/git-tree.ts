/** A base commit's files, and the changed ones, as `languages/` wants them. */

import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inflateSync } from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { FOLDER, type Listing, type SourceTree } from '../../../languages/index.js';
import { LIMITS } from '../../../shared/limits.js';
import { parentOf } from '../../../shared/paths.js';
import { SECOND } from '../../../shared/timing.js';
import type { GitObject } from '../../git/objects.js';
import { parseTree, TREE_MODE } from '../../git/trees.js';
import type { ObjectReader } from './object-reader.js';
import type { NamesRequest } from './thread.js';

/** No character takes more than three bytes for each of its UTF-16 units. */
const MAX_BYTES = 3 * LIMITS.parsedFileLength;
const GREP = ['grep', '-lzwFI', '--no-color', '--no-recurse-submodules'];
const SEARCH_TIME = SECOND;
const SEARCHED_WORDS = 20;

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
const ancestors = new LRUCache<string, string>({ max: 1_000 });
const searches = new LRUCache<string, Promise<string[]>>({ max: 100 });

/** Links and submodules are left out. */
function listingOf({ id, content }: GitObject): Listing {
  const listing = new Map<string, string>();
  for (const [bytes, { mode, blob }] of parseTree(content, id.length)) {
    const name = Buffer.from(bytes, 'latin1').toString();
    if (mode === TREE_MODE) listing.set(name, FOLDER);
    else if (mode.startsWith('100')) listing.set(name, blob);
  }
  return listing;
}

export class GitTree implements SourceTree {
  constructor(
    private readonly request: NamesRequest,
    private readonly objects: ObjectReader,
    /** For earlier commits. In a partial clone git may end at a file of theirs that it lacks. */
    private readonly history: ObjectReader,
  ) {}

  async list(folder: string): Promise<Listing> {
    const { base } = this.request;
    if (base === undefined || /^\.\.(?:\/|$)/.test(folder)) return new Map();
    const name = `${base}:${folder}`;
    const known = listings.get(name);
    if (known) return known;
    const slash = folder.lastIndexOf('/');
    const parent = folder === '' ? undefined : await this.list(parentOf(folder));
    if (parent && parent.get(folder.slice(slash + 1)) !== FOLDER) return new Map();
    const tree = await this.objects.read(name);
    if (!tree) throw new Error('The clone lacks a tree of the base.');
    const listing = listingOf(tree);
    listings.set(name, listing);
    return listing;
  }

  async read(blob: string): Promise<string | undefined> {
    const known = smallTexts.get(blob);
    if (known !== undefined || !/^[0-9a-f]+$/.test(blob)) return known;
    const content = this.readLoose(blob) ?? (await this.objects.read(blob))?.content;
    // It may be fetched later, so it is not to be remembered as a file that cannot be parsed.
    if (!content) throw new Error('The clone lacks a source file.');
    const text = content.length <= MAX_BYTES ? content.toString() : undefined;
    if (text !== undefined) smallTexts.set(blob, text);
    return text;
  }

  /** Only work in progress can be half done, so no other is searched. */
  search(words: string[]): Promise<string[]> {
    const { root, environment, base, isInProgress } = this.request;
    if (!isInProgress || base === undefined) return Promise.resolve([]);
    const patterns = words.slice(0, SEARCHED_WORDS).flatMap((word) => ['-e', word]);
    const args = [...GREP, ...patterns, base, '--'];
    const options = { cwd: root, env: environment, timeout: SEARCH_TIME, windowsHide: true };
    const found =
      searches.get(args.join()) ??
      new Promise<string[]>((resolve) => {
        execFile('git', args, options, (_noMatchOrTimeout, output) => {
          const names = output.split('\0').slice(0, -1);
          resolve(names.map((name) => name.slice(base.length + 1)));
        });
      });
    searches.set(args.join(), found);
    return found;
  }

  async earlier(commits: number): Promise<SourceTree | undefined> {
    const { base } = this.request;
    const name = `${base}~${commits}`;
    const id = base && (ancestors.get(name) ?? (await this.history.read(name))?.id);
    ancestors.set(name, id ?? '');
    return id ? new GitTree({ ...this.request, base: id }, this.history, this.history) : undefined;
  }

  former(): SourceTree | undefined {
    const { former: base } = this.request;
    return base ? new GitTree({ ...this.request, base }, this.history, this.history) : undefined;
  }

  /** An edit is a loose object in Runi's own store, so reading it takes no process. */
  private readLoose(blob: string): Buffer | undefined {
    const file = join(this.request.objects, blob.slice(0, 2), blob.slice(2));
    if (!existsSync(file)) return undefined;
    const object = inflateSync(readFileSync(file));
    return object.subarray(object.indexOf(0) + 1);
  }
}
