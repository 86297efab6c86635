/** What the integration branch has done since a base, and so what has landed in it. */
import { ensure } from '../../shared/collections.js';
import { editsOf, without } from '../../shared/lines/hunks.js';
import type { Change, Hunk } from '../../shared/presence.js';
import type { Base } from '../git/base.js';
import type { BlobPair } from '../git/blob-diff.js';
import { readCommits } from '../git/commits.js';
import type { Entry } from '../git/objects.js';
import { type CommitDiff, readCommitDiff } from './commit-diff.js';
import type { Readers } from './readers.js';

export interface Proposal {
  /** Unknown for a teammate's file. */
  entry?: Entry;
  change?: Change;
  committed: boolean;
}

/** Makes one of git's hashes comparable with those in a proposal. */
export type Salt = (hash: string) => string;

type Version = Entry | undefined;

interface Versions {
  atTip: CommitDiff;
  /** What each commit on the way made of a file, oldest first. */
  earlier: Map<string, Version[]>;
}

/** A proposal that has landed if its hunks are among those of this pair. */
interface Trial {
  path: string;
  hunks: Hunk[];
  pair: BlobPair;
}

/** How many of a file's versions are compared by lines. */
const MAX_COMPARED_VERSIONS = 9;

function versionsOf({ atTip, earlier }: Versions, path: string, committed: boolean): Version[] {
  const tip = atTip.entries.get(path);
  // An uncommitted edit that repeats something since undone is new work.
  return [...(tip ? [tip.after] : []), ...((committed && earlier.get(path)) || [])];
}

/** True or false where the ids decide, and otherwise the versions whose lines will. */
function judge(
  all: Versions,
  path: string,
  { entry, change, committed }: Proposal,
  salt: Salt,
): boolean | Trial[] {
  if (!change) return false;
  const isGone = versionsOf(all, path, committed).includes(undefined);
  if (change.kind === 'deleted') {
    // git stops where one side deletes a file that the other renames.
    if (!change.renamedTo) return isGone && all.atTip.renames.has(path) === !!change.renamed;
    if (!isGone) return false;
  }
  const { digest, hunks } = change.renamedTo ?? change;
  const name = change.renamedTo?.path ?? path;
  const versions = versionsOf(all, name, committed).filter((version) => version !== undefined);
  const isSame = ({ blob, mode }: Entry): boolean =>
    salt(blob) === digest && mode === (entry?.mode ?? mode);
  if (versions.some(isSame)) return true;
  const { baseBlob } = change;
  if (!hunks || !baseBlob) return false;
  if (hunks.length === 0) return change.renamedTo !== undefined && versions.length > 0;
  return versions
    .slice(0, MAX_COMPARED_VERSIONS)
    .map(({ blob }) => ({ path, hunks, pair: [baseBlob, blob] }));
}

export class IntegrationChanges {
  private versions: Promise<Versions> | undefined;

  constructor(
    private readonly readers: Readers,
    readonly base: Pick<Base, 'commit' | 'tree' | 'tip'>,
  ) {}

  /** Those that a merge would not change the branch by, now or at some commit since the base. */
  async landed(
    proposals: ReadonlyMap<string, Proposal>,
    salt: Salt = (hash) => hash,
  ): Promise<Set<string>> {
    const landed = new Set<string>();
    if (proposals.size === 0) return landed;
    const versions = await this.read();
    const trials: Trial[] = [];
    for (const [path, proposal] of proposals) {
      const verdict = judge(versions, path.normalize('NFC'), proposal, salt);
      if (verdict === true) landed.add(path.normalize('NFC'));
      else if (verdict) trials.push(...verdict);
    }
    const patches = await this.readers.differ.blobs.compare(trials.map(({ pair }) => pair));
    for (const [index, { path, hunks }] of trials.entries()) {
      const theirs = editsOf(patches[index]?.hunks ?? []);
      const salted = theirs.map((edit) => ({ ...edit, hash: salt(edit.hash) }));
      if (without(editsOf(hunks), salted).length === 0) landed.add(path);
    }
    // The two halves of a rename land together.
    const hasLanded = ([path, { change }]: [string, Proposal]): boolean =>
      landed.has(change?.renamedFrom ?? path.normalize('NFC'));
    return new Set([...proposals].filter(hasLanded).map(([path]) => path));
  }

  /** From the base to the tip. */
  async diff(): Promise<CommitDiff> {
    return (await this.read()).atTip;
  }

  async touched(path: string): Promise<boolean> {
    return (await this.diff()).entries.has(path.normalize('NFC'));
  }

  private read(): Promise<Versions> {
    this.versions ??= this.readVersions().catch((error: unknown) => {
      this.versions = undefined;
      throw error;
    });
    return this.versions;
  }

  private async readVersions(): Promise<Versions> {
    const { commit, tree, tip } = this.base;
    const earlier: Versions['earlier'] = new Map();
    if (tip === undefined || tip === commit) {
      return { atTip: { entries: new Map(), renames: new Map() }, earlier };
    }
    const range = ['--first-parent', '-m', commit ? `${commit}..${tip}` : tip];
    const [atTip, commits] = await Promise.all([
      readCommitDiff(this.readers, tree, tip),
      readCommits(this.readers.checkout, range),
    ]);
    for (const [path, { after }] of commits.reverse().flatMap(({ changes }) => [...changes])) {
      ensure(earlier, path.normalize('NFC'), () => []).push(after);
    }
    return { atTip, earlier };
  }
}
