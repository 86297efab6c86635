import { ensure } from '../../shared/collections.js';
import { shortHash } from '../../shared/node/ids.js';
import type { Change, Lineage } from '../../shared/presence.js';
import type { Work } from '../../shared/work.js';
import { withoutHiddenNames } from './renames.js';
import { differs, type Replacement, type Snapshot } from './snapshot.js';
import type { Unpushed } from './unpushed.js';

/** A change that has not landed. The same object stands for as long as the change is the same. */
export interface UnlandedFile {
  change: Change;
  /** When the file last changed, as far as that is known. */
  modifiedAt: number;
  /** A lockfile, or marked `linguist-generated`. */
  generated: boolean;
}

/** Unlanded work on one branch. */
export interface BranchWork {
  /** A hash of all the rest. */
  id: string;
  branch: string | null;
  /** The integration branch that it is aimed at, unless that is the default one. */
  target?: string | undefined;
  baseCommit: string | undefined;
  /** With none, the base is only HEAD. With several, no one base tells what git will do. */
  mergeBases: number;
  files: ReadonlyMap<string, UnlandedFile>;
  /** Changes since the base that have landed by their content, as in a squash merge. */
  landed: ReadonlyMap<string, Change>;
  /** Absent before the first commit, and without a merge base. */
  lineage?: Lineage | undefined;
  /** The disk, and then the index and HEAD where they have a change that it lacks. */
  snapshots: Snapshot[];
  unpushed?: Unpushed | undefined;
  /** Files that are unmerged in the index, or to which the work adds conflict markers. */
  unresolved?: string[];
  /** Changed lockfiles that have one key twice. */
  duplicateKeys?: string[];
  /** A merge, rebase or bisect is under way, so this is the work from before it, and fresh edits. */
  isMidOperation?: boolean;
  /** How many files were left out at the limit. */
  truncated?: number | undefined;
  /** The same work with its hidden files, if it has any. They are compared, and never named. */
  withHidden?: BranchWork;
}

// What they are of is never changed in place, so each hash is worked out once.
const changeIds = new WeakMap<Change, string>();
const workIds = new WeakMap<Work, string>();

function idOfChange(change: Change | undefined): string {
  return change ? ensure(changeIds, change, () => shortHash(JSON.stringify(change), 24)) : '';
}

export function idOfWork(work: Work): string {
  return ensure(workIds, work, () => {
    const files = Array.from(
      work.files.values(),
      ({ path, laterPath, hidden, change }) =>
        `${path}\0${laterPath}\0${hidden}${idOfChange(change)}`,
    );
    const baseDiffs = work.baseDiffs?.map(({ from, to }) => from + to);
    return shortHash([work.base, baseDiffs, ...files].join('\0'), 32);
  });
}

export function withId(work: Omit<BranchWork, 'id'>): BranchWork {
  const { files, landed, snapshots, unpushed: _marksEachChange, withHidden, ...rest } = work;
  const open = [...files].map(
    ([path, file]) => `${path}\0${file.generated}${idOfChange(file.change)}`,
  );
  const done = [...landed].map(([path, change]) => `${path}\0${idOfChange(change)}`);
  const about = JSON.stringify({ ...rest, id: withHidden?.id });
  const parts = [about, ...snapshots.map(({ id }) => id), ...open.sort(), ...done.sort()];
  return { ...work, id: shortHash(parts.join('\0'), 32) };
}

/** The work without the `hidden` paths, which not even a rename then names. */
export function withoutPaths(work: BranchWork, hidden: ReadonlySet<string>): BranchWork {
  if (hidden.size === 0) return work;
  const files = new Map<string, UnlandedFile>();
  for (const [path, file] of work.files) {
    const change = withoutHiddenNames(file.change, hidden);
    if (!hidden.has(path)) files.set(path, change === file.change ? file : { ...file, change });
  }
  const landed = new Map<string, Change>();
  for (const [path, change] of work.landed) {
    if (!hidden.has(path)) landed.set(path, withoutHiddenNames(change, hidden));
  }
  const isEdited = ([path, file]: [string, Replacement]): boolean =>
    differs(file) && !hidden.has(path);
  const clean = !work.snapshots.some((snapshot) => [...snapshot.files].some(isEdited));
  const lineage = work.lineage && { ...work.lineage, clean };
  return withId({ ...work, files, landed, lineage, withHidden: work.withHidden ?? work });
}

/** Every path that the work has, or names. */
export function pathsInWork({ files, landed, snapshots }: BranchWork): Set<string> {
  const maps = [files, landed, ...snapshots.map((one) => one.files)];
  return new Set(maps.flatMap((map) => [...map.keys()]));
}
