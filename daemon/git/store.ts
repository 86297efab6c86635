/**
 * A git directory of Runi's own, with a repository's objects as an alternate. It holds the
 * uncommitted content of one worktree. git reads none of the user's settings here, so none of
 * them can make it run a program.
 */

import {
  existsSync,
  mkdirSync,
  readdirSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { LIMITS } from '../../shared/limits.js';
import { makePrivateDirectory } from '../../shared/node/home.js';
import { SECOND } from '../../shared/timing.js';
import type { Cache } from '../platform/cache.js';
import { look } from '../platform/stamp.js';
import { slicer } from '../platform/waiting.js';
import { type ObjectFormat, readConfig } from './config.js';
import type { Checkout } from './locate.js';
import { type ObjectType, objectId } from './objects.js';
import type { GitOptions, GitSettings } from './run.js';

/** Pruning lists the whole store, so it waits until this much has been written. */
const PRUNE_AFTER = { objects: 200, bytes: 8 * 1024 * 1024 };
/** A command that is running may still need an object that is this young. */
const IN_USE_FOR = 10 * SECOND;

const SETTINGS = [`core.bigFileThreshold=${LIMITS.gradedFileBytes}`, 'core.safecrlf=false'];

function configText(format: ObjectFormat): string {
  const version = format === 'sha1' ? 0 : 1;
  const extensions = version === 0 ? '' : `[extensions]\nobjectFormat = ${format}\n`;
  return `[core]\nrepositoryFormatVersion = ${version}\nbare = true\n${extensions}`;
}

export class ObjectStore {
  readonly root: string;
  readonly objects: string;
  private written = { objects: 0, bytes: 0 };

  /** `gitDir` is a folder for this object alone. */
  constructor(
    readonly checkout: Checkout,
    readonly cache: Cache,
    readonly gitDir: string,
  ) {
    this.root = checkout.root;
    this.objects = join(gitDir, 'objects');
  }

  /** Makes the directory if it is not there, and gives the format of its ids. */
  async open(): Promise<ObjectFormat> {
    const { objectFormat } = await readConfig(this.checkout);
    if (look(join(this.gitDir, 'HEAD'))) return objectFormat;
    this.remove();
    makePrivateDirectory(this.objects);
    mkdirSync(join(this.gitDir, 'refs'));
    // For info/attributes. A junction needs no privilege on Windows.
    symlinkSync(join(this.checkout.commonDir, 'info'), join(this.gitDir, 'info'), 'junction');
    writeFileSync(join(this.gitDir, 'config'), configText(objectFormat));
    writeFileSync(join(this.gitDir, 'HEAD'), 'ref: refs/heads/none\n');
    return objectFormat;
  }

  async settingsFor(options: GitOptions = {}): Promise<GitSettings> {
    const { alternates = [], withAttributes, alone } = options;
    await this.open();
    const { commonDir } = this.checkout;
    const others = alternates.filter((one) => one !== this.objects);
    // Quoted, since a name may hold the separator of this list.
    const list = [join(commonDir, 'objects'), ...others]
      .map((folder) => JSON.stringify(folder))
      .join(delimiter);
    const environment = {
      GIT_DIR: this.gitDir,
      GIT_CONFIG_NOSYSTEM: '1',
      GIT_SHALLOW_FILE: join(commonDir, 'shallow'),
      ...(!alone && { GIT_ALTERNATE_OBJECT_DIRECTORIES: list }),
      ...(withAttributes && { GIT_WORK_TREE: this.root }),
    };
    const { contentSettings } = await readConfig(this.checkout);
    return { environment, config: [...SETTINGS, ...(withAttributes ? contentSettings : [])] };
  }

  /** After `open`. An object that is there only counts as young again, since git may be reading it. */
  put(format: ObjectFormat, type: ObjectType, content: Buffer): string {
    const id = objectId(format, type, content);
    const path = join(this.objects, id.slice(0, 2), id.slice(2));
    if (existsSync(path)) {
      utimesSync(path, new Date(), new Date());
      return id;
    }
    const loose = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
    // zlib's usual buffers are far larger than most files, and each one hastens a garbage collection.
    const deflated = deflateSync(loose, {
      level: 1,
      memLevel: 1,
      windowBits: 10,
      chunkSize: loose.length + 64,
    });
    try {
      if (!existsSync(dirname(path))) mkdirSync(dirname(path));
      writeFileSync(path, deflated);
    } catch (error) {
      // Half an object, as on a full disk, would pass for a whole one.
      rmSync(path, { force: true });
      throw error;
    }
    this.noteWritten(1, content.length);
    return id;
  }

  /** For what a git command has written here. */
  noteWritten(objects: number, bytes = 0): void {
    this.written = { objects: this.written.objects + objects, bytes: this.written.bytes + bytes };
  }

  /** Deletes the objects that are neither young nor among those that `inUse` gives. */
  async prune(inUse: () => ReadonlySet<string>, now: number): Promise<void> {
    const { objects, bytes } = this.written;
    if (objects < PRUNE_AFTER.objects && bytes < PRUNE_AFTER.bytes) return;
    this.written = { objects: 0, bytes: 0 };
    const kept = inUse();
    const pause = slicer();
    for (const folder of readdirSync(this.objects).filter((name) => name.length === 2)) {
      for (const name of readdirSync(join(this.objects, folder))) {
        const path = join(this.objects, folder, name);
        const stats = kept.has(folder + name) ? undefined : look(path);
        if (stats && now - stats.mtimeMs < IN_USE_FOR) this.noteWritten(1, stats.size);
        else if (stats) rmSync(path, { force: true });
        await pause();
      }
    }
  }

  remove(): void {
    rmSync(this.gitDir, { recursive: true, force: true });
  }
}
