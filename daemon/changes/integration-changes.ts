/** What the integration branch has done since a base, and so what has landed in it. */
import { gradeChanges } from '../../shared/lines/grade.js';
import { editsOf, without } from '../../shared/lines/hunks.js';
import type { OverlapKind } from '../../shared/overlap-kinds.js';
import type { Change, Hunk } from '../../shared/presence.js';
import { PLAIN } from '../git/attributes.js';
import type { Base } from '../git/base.js';
import { diffTrees, readCommits, renamedBetween, type TreeChange } from '../git/commits.js';
import { type Entry, isSameEntry } from '../git/objects.js';
import { changeBetween } from './change.js';
import type { Readers } from './readers.js';

export interface Proposal {
  entry?: Entry;
  change?: Change;
  committed: boolean;
}

type Proposals = ReadonlyMap<string, Proposal>;

interface Versions {
  /** From the base to the tip. */
  atTip: Map<string, TreeChange>;
  /** What each commit on the way made of a file, oldest first. */
  earlier: Map<string, (Entry | undefined)[]>;
}

/** How many of a file's earlier versions are compared by lines. Each costs one git process. */
const MAX_COMPARED_VERSIONS = 8;

export class IntegrationChanges {
  private versions: Versions | undefined;
  private renamedPaths: Set<string> | undefined;
  private readonly hunks = new Map<string, Hunk[] | undefined>();

  constructor(
    private readonly readers: Readers,
    readonly base: Pick<Base, 'commit' | 'tree' | 'tip'>,
  ) {}

  /** Those that a merge would not change the branch by, now or at some commit since the base. */
  async landed(proposals: Proposals): Promise<Set<string>> {
    const landed = new Set<string>();
    if (proposals.size === 0) return landed;
    const { atTip, earlier } = await this.read();
    const open = new Map<string, (Entry | undefined)[]>();
    for (const [path, { entry, change, committed }] of proposals) {
      const tip = atTip.get(path);
      // An uncommitted edit that repeats something since undone is new work.
      const versions = [...(tip ? [tip.after] : []), ...((committed && earlier.get(path)) || [])];
      if (versions.some((version) => isSameEntry(version, entry))) landed.add(path);
      else if (change?.hunks?.length && versions.length > 0) open.set(path, versions);
    }
    for (let round = 0; round <= MAX_COMPARED_VERSIONS && open.size > 0; round++) {
      const versions = new Map([...open].map(([path, all]) => [path, all[round]]));
      for (const [path, theirs] of await this.hunksOf(versions)) {
        const mine = proposals.get(path)?.change?.hunks ?? [];
        if (without(editsOf(mine), editsOf(theirs)).length > 0) continue;
        landed.add(path);
        open.delete(path);
      }
    }
    return landed;
  }

  /** How each of the files that the branch has changed too would merge with it. */
  async forecast(proposals: Proposals): Promise<Map<string, OverlapKind>> {
    const { atTip } = await this.read();
    const contested = [...atTip].filter(([path]) => proposals.has(path));
    const hunks = await this.hunksOf(new Map(contested.map(([path, { after }]) => [path, after])));
    const renamed = contested.some(([, { after }]) => !after) ? await this.renamed() : undefined;
    const kindOf = (path: string, { before, after }: TreeChange): OverlapKind => {
      if (renamed?.has(path)) return 'same-file';
      const theirs = changeBetween(before, after, PLAIN, hunks.get(path));
      return gradeChanges(proposals.get(path)?.change, theirs).kind;
    };
    return new Map(contested.map(([path, change]) => [path, kindOf(path, change)]));
  }

  async touched(path: string): Promise<boolean> {
    return (await this.read()).atTip.has(path);
  }

  private async renamed(): Promise<Set<string>> {
    const { tree, tip = tree } = this.base;
    this.renamedPaths ??= await renamedBetween(this.readers.checkout, tree, tip);
    return this.renamedPaths;
  }

  private async read(): Promise<Versions> {
    if (this.versions) return this.versions;
    const { checkout } = this.readers;
    const { commit, tree, tip } = this.base;
    const versions: Versions = { atTip: new Map(), earlier: new Map() };
    if (tip !== undefined && tip !== commit) {
      const range = ['--first-parent', '-m', commit ? `${commit}..${tip}` : tip];
      const [atTip, commits] = await Promise.all([
        diffTrees(checkout, tree, tip),
        readCommits(checkout, range),
      ]);
      versions.atTip = atTip;
      for (const [path, { after }] of commits.reverse().flatMap(({ changes }) => [...changes])) {
        const list = versions.earlier.get(path) ?? [];
        list.push(after);
        versions.earlier.set(path, list);
      }
    }
    this.versions = versions;
    return versions;
  }

  private async hunksOf(versions: Map<string, Entry | undefined>): Promise<Map<string, Hunk[]>> {
    const files = [...versions].flatMap(([path, entry]) =>
      entry ? [{ path, entry, key: `${entry.blob} ${path}` }] : [],
    );
    const unknown = files.filter(({ key }) => !this.hunks.has(key));
    const entries = new Map(unknown.map(({ path, entry }) => [path, entry]));
    const patches = await this.readers.differ.againstStored(this.base.tree, entries);
    for (const { path, key } of unknown) this.hunks.set(key, patches.get(path)?.hunks);
    return new Map(
      files.flatMap(({ path, key }) => {
        const hunks = this.hunks.get(key);
        return hunks ? [[path, hunks]] : [];
      }),
    );
  }
}
