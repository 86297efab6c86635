/** What the integration branch has done since a base, and so what has landed in it. */

import { mapValues } from '../../shared/collections.js';
import { saysMode } from '../../shared/lines/grade.js';
import { type Edit, editsOf, touching, without } from '../../shared/lines/hunks.js';
import type { Change, Hunk } from '../../shared/presence.js';
import type { Base } from '../git/base.js';
import type { BlobPair } from '../git/blob-diff.js';
import { readCommits } from '../git/commits.js';
import { type Entry, MODES } from '../git/objects.js';
import type { Readers } from './readers.js';
import { type Lasting, lastingChanges, type Revert } from './reverts.js';
import { snapshotOf } from './snapshot.js';
import { readTreeDiff, type TreeDiff } from './tree-diff.js';

export interface Proposal {
  /** Unknown for a teammate's file. */
  entry?: Entry;
  change?: Change;
  committed: boolean;
  /** The remote has deleted its branch. A reviewer may have changed that, so other content in the same places counts. */
  wasDeleted?: boolean;
}

type Version = Entry | undefined;

interface Versions extends Lasting {
  atTip: TreeDiff;
}

/** A proposal that has landed if its hunks are among those of this pair. */
interface Trial {
  path: string;
  hunks: Hunk[];
  pair: BlobPair;
}

/** One whose other edits are all at places that the version has changed too. */
interface Crowded extends Trial {
  missing: Edit[];
}

/** How many of a file's versions are compared by lines. */
const MAX_COMPARED_VERSIONS = 30;

function versionsOf({ atTip, earlier }: Versions, path: string, committed: boolean): Version[] {
  const tip = atTip.entries.get(path);
  // An uncommitted edit that repeats something since undone is new work.
  return [
    ...(tip ? [tip.after] : []),
    ...((committed && earlier.get(path)) || []).map(({ after }) => after),
  ];
}

function mayHaveMode(change: Change, mode: string): boolean {
  if (change.link) return mode === MODES.link;
  if (!saysMode(change)) return true;
  return mode !== MODES.link && (mode === MODES.executable) === !!change.executable;
}

/** True or false where the ids decide, and otherwise the versions whose lines will. */
function judge(all: Versions, path: string, proposal: Proposal): boolean | Trial[] {
  const { entry, change, committed, wasDeleted = false } = proposal;
  if (!change) return false;
  const isGone = versionsOf(all, path, committed).includes(undefined);
  if (change.kind === 'deleted') {
    // git stops where one side deletes a file that the other renames.
    if (!change.renamedTo) return isGone && all.atTip.renames.moves.has(path) === !!change.renamed;
    if (!isGone) return false;
  }
  const { digest, hunks } = change.renamedTo ?? change;
  const name = change.renamedTo?.path ?? path;
  // An edit lands under the name that the integration branch has given its file.
  const laterName = change.kind === 'modified' ? all.atTip.renames.moves.get(path)?.to : undefined;
  const versions = [name]
    .concat(laterName ?? [])
    .flatMap((one) => versionsOf(all, one, committed))
    .filter((version) => version !== undefined);
  const hasMode = (mode: string): boolean =>
    entry ? mode === entry.mode : mayHaveMode(change, mode);
  const isSame = ({ blob, mode }: Entry): boolean => blob === digest && hasMode(mode);
  if (versions.some(isSame)) return true;
  const { baseBlob } = change;
  if (!hunks || !baseBlob) return wasDeleted && versions.length > 0;
  if (hunks.length === 0) return change.renamedTo !== undefined && versions.length > 0;
  return versions
    .slice(0, MAX_COMPARED_VERSIONS)
    .map(({ blob }) => ({ path, hunks, pair: [baseBlob, blob] }));
}

export class IntegrationChanges {
  constructor(
    private readonly readers: Readers,
    private readonly objectsId: string,
    readonly base: Pick<Base, 'commit' | 'tree' | 'tip'>,
  ) {}

  /** Those that a merge would not change the branch by, now or at some commit since the base. */
  async landed(proposals: ReadonlyMap<string, Proposal>): Promise<Set<string>> {
    const landed = new Set<string>();
    if (proposals.size === 0) return landed;
    const versions = await this.read();
    const trials: Trial[] = [];
    for (const [path, proposal] of proposals) {
      const verdict = judge(versions, path, proposal);
      if (verdict === true) landed.add(path);
      else if (verdict) trials.push(...verdict);
    }
    const patches = await this.readers.blobs.compare(trials.map(({ pair }) => pair));
    const crowded: Crowded[] = [];
    for (const [index, trial] of trials.entries()) {
      const { path, hunks } = trial;
      const theirs = editsOf(patches[index]?.hunks ?? []);
      const missing = without(editsOf(hunks), theirs);
      if (touching(missing, theirs).length < missing.length) continue;
      if (missing.length === 0 || proposals.get(path)?.wasDeleted) landed.add(path);
      else crowded.push({ ...trial, missing });
    }
    const undecided = crowded.filter(
      ({ path }) => !landed.has(path) && proposals.get(path)?.committed,
    );
    for (const path of await this.addedBeside(versions, undecided)) landed.add(path);
    // The two halves of a rename land together.
    const hasLanded = ([path, { change }]: [string, Proposal]): boolean =>
      landed.has(change?.renamedFrom ?? path);
    return new Set([...proposals].filter(hasLanded).map(([path]) => path));
  }

  async haveAll(changes: ReadonlyMap<string, Change>, committed: boolean): Promise<boolean> {
    const landed = await this.landed(mapValues(changes, (change) => ({ change, committed })));
    return landed.size === changes.size;
  }

  /** From the base to the tip. */
  async diff(): Promise<TreeDiff> {
    return (await this.read()).atTip;
  }

  async reverts(): Promise<Revert[]> {
    return (await this.read()).reverts;
  }

  /** Lines that land beside others', as in a changelog, make one hunk with them. The commit that added them still shows them alone. */
  private async addedBeside({ earlier }: Versions, crowded: Crowded[]): Promise<string[]> {
    const steps = crowded.flatMap(({ path, missing, pair: [, blob] }) => {
      const step = earlier.get(path)?.find(({ after }) => after?.blob === blob);
      const onlyAdds = missing.every(({ start, end }) => start === end);
      return step && onlyAdds
        ? [{ path, missing, pair: [step.before?.blob, blob] as BlobPair }]
        : [];
    });
    const patches = await this.readers.blobs.compare(steps.map(({ pair }) => pair));
    const hasAll = ({ missing }: (typeof steps)[number], place: number): boolean => {
      const added = new Set(patches[place]?.hunks?.map(([, , , hash]) => hash));
      return missing.every(({ hash }) => added.has(hash));
    };
    return steps.filter(hasAll).map(({ path }) => path);
  }

  private read(): Promise<Versions> {
    const { tree, tip } = this.base;
    const key = `landings ${this.objectsId} ${tree} ${tip}`;
    return this.readers.cache.load(key, () => this.readVersions());
  }

  private async readVersions(): Promise<Versions> {
    const { commit, tree, tip } = this.base;

    if (tip === undefined || tip === commit) {
      return {
        atTip: { entries: new Map(), renames: { moves: new Map() } },
        ...lastingChanges([]),
      };
    }
    const range = ['--first-parent', '-m', commit ? `${commit}..${tip}` : tip];
    const [atTip, commits] = await Promise.all([
      readTreeDiff(this.readers, tree, snapshotOf(tip)),
      readCommits(this.readers.store, range),
    ]);
    return { atTip, ...lastingChanges(commits.reverse()) };
  }
}
