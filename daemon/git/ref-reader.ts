/** The one reader of a clone's refs, which all of its worktrees share. */

import { join } from 'node:path';
import { randomId, shortHash } from '../../shared/node/ids.js';
import type { Cache } from '../platform/cache.js';
import { lastingStamp, listFolder, look, stampFiles, stampOf } from '../platform/stamp.js';
import { type GitConfig, readConfig } from './config.js';
import type { Checkout } from './locate.js';
import { fetchHeadFiles } from './prefetched.js';
import { REF_ROOTS, type Refs, readRefs } from './refs.js';

/** A clone at one moment. */
export interface CloneState {
  refs: Refs;
  config: GitConfig;
  isShallow: boolean;
  /** Names the objects that the clone lacks. What git answers for ids holds while this does. */
  objectsId: string;
  /** The commits of the remotes' branches, and an id for them. */
  remote: { tips: string[]; id: string };
}

/** A folder's time changes with each ref in it. It is stamped before it is listed. */
function stampFolders(folder: string, stamps: Map<string, string>): void {
  const stats = look(folder, { follow: true });
  stamps.set(folder, lastingStamp(stats, Date.now()));
  if (!stats?.isDirectory()) return;
  for (const entry of listFolder(folder)) {
    if (entry.isDirectory()) stampFolders(join(folder, entry.name), stamps);
  }
}

export function refReaderOf({ commonDir }: Checkout, cache: Cache): RefReader {
  return cache.once(`refs ${commonDir}`, () => new RefReader());
}

export class RefReader {
  private changes = 0;
  private stamps = new Map<string, string>();
  private reading: Promise<CloneState> | undefined;
  private readonly name = randomId();

  /** Another one once the refs are known to have changed. */
  get id(): string {
    return `${this.name}.${this.changes}`;
  }

  /** Looks whether the refs may have changed. It starts no process. */
  check(): void {
    const hasChanged = ([path, stamp]: [string, string]): boolean =>
      stamp !== stampOf(look(path, { follow: true }));
    if (![...this.stamps].some(hasChanged)) return;
    this.changes++;
    this.stamps = new Map();
    this.reading = undefined;
  }

  /** As of the last `check`, or later. `checkout` is any worktree of the clone. */
  read(checkout: Checkout): Promise<CloneState> {
    if (this.reading) return this.reading;
    const reading = this.readAnew(checkout, this.stamps);
    this.reading = reading;
    reading.catch(() => {
      if (this.reading === reading) this.reading = undefined;
    });
    return reading;
  }

  private async readAnew(checkout: Checkout, stamps: Map<string, string>): Promise<CloneState> {
    const at = (name: string): string => join(checkout.commonDir, name);
    for (const name of ['config', 'shallow', 'packed-refs', 'reftable/tables.list', ...REF_ROOTS]) {
      stampFolders(at(name), stamps);
    }
    for (const file of fetchHeadFiles(checkout)) stampFolders(file, stamps);
    const config = await readConfig(checkout);
    if (config.isPartial) stampFolders(at('objects/pack'), stamps);
    const lacking = ['shallow', ...(config.isPartial ? ['objects/pack'] : [])].map(at);
    const objectsId = shortHash(`${checkout.commonDir} ${stampFiles(lacking)}`);
    const refs = await readRefs(checkout);
    const remoteRefs = [...refs.values()].filter(({ name }) => !name.startsWith('refs/heads/'));
    const tips = [...new Set(remoteRefs.map(({ commit }) => commit))];
    const isShallow = look(at('shallow')) !== undefined;
    return { refs, config, isShallow, objectsId, remote: { tips, id: shortHash(tips.join()) } };
  }
}
