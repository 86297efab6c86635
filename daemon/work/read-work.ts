/** The unlanded work of a worktree or a ref. No privacy rule has been applied to the result. */

import { isDeepStrictEqual } from 'node:util';
import { LIMITS } from '../../shared/limits.js';
import { isLockfile } from '../../shared/lockfiles.js';
import type { Change } from '../../shared/presence.js';
import { SECOND } from '../../shared/timing.js';
import { type History, lineageOf } from './history.js';
import type { Proposal } from './integration-changes.js';
import type { Readers } from './readers.js';
import { differs, type Replacement, type Snapshot, snapshotOf } from './snapshot.js';
import { readChanges, readTreeDiff } from './tree-diff.js';
import { markPushed } from './unpushed.js';
import { readVersions } from './versions.js';
import { type BranchWork, type UnlandedFile, withId } from './work.js';

interface Version {
  changes: Map<string, Change>;
  landed: Map<string, Change>;
  leftOut: number;
}

async function readVersion(
  readers: Readers,
  history: History,
  snapshot: Snapshot,
  only?: string[],
): Promise<Version> {
  const { base, commitsOf, committed, unpushed, clone, closing } = history;
  const diff = await readTreeDiff(readers, base.tree, snapshot);
  const all = only?.filter((path) => diff.entries.has(path)) ?? [...diff.entries.keys()];
  // A worktree's own files are limited as they are scanned.
  const limit = snapshot.files.size + LIMITS.filesPerHolder;
  const paths = all.filter((path, place) => place < limit || snapshot.files.has(path));
  const changes = await readChanges(readers, diff, paths, { withLines: base.mergeBases > 0 });
  const proposals = new Map<string, Proposal>();
  for (const [path, change] of changes) {
    const file = snapshot.files.get(path);
    const entry = diff.entries.get(path)?.after;
    const isCommitted = !file || !differs(file);
    const wasDeleted = isCommitted && closing === 'deleted';
    proposals.set(path, { entry, change, committed: isCommitted, wasDeleted });
  }
  const landedPaths = await history.integrationChanges.landed(proposals);
  const leftOut = all.length - paths.length;
  const version: Version = { changes: new Map(), landed: new Map(), leftOut };
  for (const [path, change] of changes) {
    const firstCommit = committed.has(path) ? commitsOf.get(path)?.first : undefined;
    if (clone.config.ignoreCase && change.kind === 'added') change.foldsCase = true;
    const marked = markPushed(change, path, snapshot, unpushed);
    const isInLandedCopy = closing === 'landed' && proposals.get(path)?.committed;
    if (isInLandedCopy || landedPaths.has(path)) version.landed.set(path, marked);
    else version.changes.set(path, firstCommit ? { ...marked, firstCommit } : marked);
  }
  return version;
}

function modifiedAt({ commitsOf }: History, path: string, file: Replacement | undefined): number {
  const committedAt = commitsOf.get(path)?.lastAt;
  if (file?.changedAt === undefined) return committedAt ?? 0;
  // A checkout writes old work anew.
  const latest = differs(file) || committedAt === undefined ? file.changedAt : committedAt + SECOND;
  return Math.floor(Math.min(file.changedAt, latest));
}

/** `snapshots` are the disk, the index and HEAD. What is as in `previous` keeps its object. */
export async function readWork(
  readers: Readers,
  history: History,
  snapshots: Snapshot[] = [snapshotOf(history.head)],
  previous?: BranchWork['files'],
): Promise<BranchWork> {
  const versions = new Map<Snapshot, Version>();
  const read = await readVersions(snapshots, async (snapshot, only) => {
    const version = await readVersion(readers, history, snapshot, only);
    versions.set(snapshot, version);
    return version.changes;
  });
  const attributesOf = await readers.attributes.read([...read.changes.keys()]);
  const files = new Map<string, UnlandedFile>();
  for (const [path, change] of read.changes) {
    const generated = attributesOf(path).generated || isLockfile(path);
    const known = previous?.get(path);
    const isSame = known?.generated === generated && isDeepStrictEqual(known.change, change);
    const time = (): number => modifiedAt(history, path, snapshots[0]?.files.get(path));
    files.set(path, isSame ? known : { change, generated, modifiedAt: time() });
  }
  const isClean = read.snapshots.every(({ id, head }) => id === head);
  const ofDisk = versions.get(snapshots[0] as Snapshot);
  return withId({
    branch: history.branch,
    target: history.target,
    baseCommit: history.base.commit,
    mergeBases: history.base.mergeBases,
    files,
    landed: new Map([...(ofDisk?.landed ?? [])].filter(([path]) => !files.has(path))),
    lineage: lineageOf(history, isClean),
    snapshots: read.snapshots,
    unpushed: history.unpushed,
    truncated: ofDisk?.leftOut || undefined,
  });
}
