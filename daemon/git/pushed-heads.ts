/** Where each local branch was last seen on a remote. A prune takes that from git, reflog and all. */

import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { ensure } from '../../shared/collections.js';
import { problemOf } from '../../shared/errors.js';
import { objectIdSchema } from '../../shared/presence.js';
import type { Kept, StateFiles } from '../platform/state-files.js';
import type { Checkout } from './locate.js';
import { type Ref, type Refs, remotesOf } from './refs.js';

export interface PushedHead {
  commit: string;
  isDeleted: boolean;
}

type Commits = [branch: string, commit: string][];

const LOCAL = 'refs/heads/';
const schema = z.record(z.string(), z.array(z.tuple([z.string(), objectIdSchema])));

function pushedHeadOf(
  refs: Refs,
  remotes: string[],
  local: Ref,
  last: string | undefined,
): PushedHead | undefined {
  const branch = local.name.slice(LOCAL.length);
  const followsCopy = /^refs\/remotes\/[^/]+\/(.+)/.exec(local.upstream)?.[1] === branch;
  const namesakes = remotes.map((remote) => `refs/remotes/${remote}/${branch}`);
  const names = followsCopy ? [local.upstream, ...namesakes] : namesakes;
  const [copy] = names.flatMap((name) => refs.get(name) ?? []);
  if (copy) return { commit: copy.commit, isDeleted: false };
  // One whose upstream went before Runi saw it is taken as it then is.
  const deleted = last ?? (followsCopy ? local.commit : undefined);
  return deleted === undefined ? undefined : { commit: deleted, isDeleted: true };
}

export class PushedHeads {
  /** By the clone's git directory. */
  private readonly file: Kept<Record<string, Commits>>;
  private readonly read = new WeakMap<Refs, Map<string, PushedHead>>();

  constructor(private readonly files: StateFiles) {
    this.file = files.keep('pushed.json', { version: 1, schema }, {});
  }

  /** By the names of the local branches. */
  in({ commonDir }: Checkout, refs: Refs): ReadonlyMap<string, PushedHead> {
    return ensure(this.read, refs, () => {
      const last = new Map(this.file.value[commonDir]);
      const remotes = remotesOf(refs);
      const heads = new Map<string, PushedHead>();
      for (const local of [...refs.values()].filter(({ name }) => name.startsWith(LOCAL))) {
        const branch = local.name.slice(LOCAL.length);
        const head = pushedHeadOf(refs, remotes, local, last.get(branch));
        if (head) heads.set(branch, head);
      }
      this.save(
        commonDir,
        Array.from(heads, ([branch, { commit }]) => [branch, commit]),
      );
      return heads;
    });
  }

  private save(commonDir: string, commits: Commits): void {
    if (isDeepStrictEqual(commits, this.file.value[commonDir] ?? [])) return;
    const standing = Object.entries(this.file.value).filter(([clone]) => existsSync(clone));
    try {
      this.file.set({ ...Object.fromEntries(standing), [commonDir]: commits });
    } catch (error) {
      this.files.report(problemOf(error));
    }
  }
}
