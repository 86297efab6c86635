import { rmSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { LIMITS } from '../../shared/limits.js';
import { makePrivateDirectory } from '../../shared/node/home.js';
import { BlobDiffer } from './blob-diff.js';
import type { Checkout } from './checkout.js';
import { presentObjects, RENAME_OPTIONS, renamesIn } from './commits.js';
import { readConfig } from './config.js';
import { type Entry, MODES } from './objects.js';
import { type FilePatch, PATCH_OPTIONS, parsePatch } from './patch.js';
import { encodeIndex } from './private-index.js';
import { quotePath } from './quoting.js';
import { GitFailure, gitLines, narrowedTo, runGit } from './run.js';

type Entries = ReadonlyMap<string, Entry>;
type Patches = Map<string, FilePatch>;

const SETTINGS = [
  `core.bigFileThreshold=${LIMITS.gradedFileBytes}`,
  'core.safecrlf=false',
  // git would otherwise make the private index sparse, and write trees to do so.
  'core.sparseCheckout=false',
  'index.sparse=false',
];

/** Compares many files in one git process. A file that is the same has no patch. */
export class Differ {
  readonly blobs: BlobDiffer;
  private count = 0;

  /** `scratch` is a folder for this object alone. */
  constructor(
    private readonly checkout: Checkout,
    private readonly scratch: string,
  ) {
    this.blobs = new BlobDiffer(checkout, scratch);
  }

  /** From `bases` to the files on the disk, after git's own conversion of line ends. */
  async againstDisk(bases: Entries, { asText = false } = {}): Promise<Patches> {
    const args = ['diff-files', ...PATCH_OPTIONS, ...(asText ? ['--text'] : [])];
    try {
      return parsePatch(await this.run(bases, args));
    } catch (error) {
      if (!(error instanceof GitFailure)) throw error;
      // A partial clone lacks some blobs, and one that is missing fails the whole batch.
      const present = await presentObjects(
        this.checkout,
        Array.from(bases.values(), ({ blob }) => blob),
      );
      const comparable = new Map([...bases].filter(([, { blob }]) => present.has(blob)));
      if (comparable.size === bases.size) throw error;
      const patches = parsePatch(await this.run(comparable, args));
      for (const path of bases.keys()) if (!comparable.has(path)) patches.set(path, {});
      return patches;
    }
  }

  /** Which of the `added` files on the disk git would take each of `deleted` to live on as. */
  async renamed(base: string, deleted: string[], added: Entries): Promise<Map<string, string>> {
    const paths = narrowedTo([...deleted, ...added.keys()]);
    const output = await this.tryRun(added, ['diff-index', ...RENAME_OPTIONS, base, ...paths]);
    return renamesIn(output.toString().split('\0'));
  }

  /** Those of `links` that git would ignore if they were directories. */
  async ignoredAsDirectories(links: Entries): Promise<string[]> {
    // git is asked about a file inside each, under a name that no rule ignores by itself.
    const inside = new Map(
      [...links].map(([path, entry]) => [`${path}/${posix.basename(path)}`, entry]),
    );
    const args = ['ls-files', '-z', '--cached', '--ignored', '--exclude-standard'];
    return (await this.run(inside, args)).toString().split('\0').filter(Boolean).map(posix.dirname);
  }

  /** A patch for people, from `base` to `head` or else to the files on the disk. Empty if git fails. */
  async asText(base: string, head: string | undefined, paths: string[]): Promise<string> {
    const options = ['--patch', '--find-renames', '--no-color', '--no-ext-diff', '--no-textconv'];
    const range = head
      ? ['diff-tree', '-r', ...options, base, head]
      : ['diff-index', ...options, base];
    // An entry only makes git look at the file, so any object's id will do.
    const entries = new Map(paths.map((path) => [path, { mode: MODES.file, blob: base }]));
    return (await this.tryRun(entries, [...range, ...narrowedTo(paths)])).toString();
  }

  /** The ids that files would get if they were added. */
  async hash(paths: string[]): Promise<Map<string, string>> {
    if (paths.length === 0) return new Map();
    const { withoutFilters } = await readConfig(this.checkout);
    const ids = await gitLines(this.checkout, ['hash-object', '--stdin-paths'], {
      input: paths.map((path) => `${quotePath(path)}\n`).join(''),
      config: [...SETTINGS, ...withoutFilters],
    });
    return new Map(ids.map((id, index) => [paths[index] ?? '', id]));
  }

  clean(): void {
    rmSync(this.scratch, { recursive: true, force: true });
  }

  private async tryRun(entries: Entries, args: string[]): Promise<Buffer> {
    try {
      return await this.run(entries, args);
    } catch (error) {
      if (error instanceof GitFailure) return Buffer.alloc(0);
      throw error;
    }
  }

  private async run(entries: Entries, args: string[]): Promise<Buffer> {
    if (entries.size === 0) return Buffer.alloc(0);
    const { objectFormat, withoutFilters } = await readConfig(this.checkout);
    const index = join(this.scratch, `index-${this.count++}`);
    try {
      makePrivateDirectory(this.scratch);
      writeFileSync(index, encodeIndex(objectFormat, entries));
      const options = { index, config: [...SETTINGS, ...withoutFilters] };
      return (await runGit(this.checkout, args, options)).stdout;
    } finally {
      rmSync(index, { force: true });
    }
  }
}
