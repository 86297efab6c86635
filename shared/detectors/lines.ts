/** Two changes to one file, which git follows through renames. */

import { gradeChanges, needsBaseDiff } from '../lines/grade.js';
import { compareKinds, type Grade } from '../overlap-kinds.js';
import type { Change } from '../presence.js';
import type { WorkFile } from '../work.js';
import type { Detector, Facts, FileInWork } from './detector.js';

/** What became of the content, under whichever name. */
function contentOf(change: Change | undefined): Change | undefined {
  if (!change?.renamedTo) return change;
  const { digest, hunks, merge } = change.renamedTo;
  const { baseBlob, firstCommit } = change;
  return { kind: 'modified', baseBlob, firstCommit, digest, hunks, merge };
}

function gradeContent(a: FileInWork, b: FileInWork, facts: Facts): Grade {
  const mine = contentOf(a.file.change);
  const theirs = contentOf(b.file.change);
  return gradeChanges(
    mine,
    theirs,
    needsBaseDiff(mine, theirs) ? facts.baseDiff(a, b) : undefined,
    facts.isSame,
  );
}

/** The new name of a renamed file is compared under its old one, where the other side has that. */
function isComparedElsewhere(moved: FileInWork, other: FileInWork): boolean {
  const from = moved.file.change?.renamedFrom;
  if (from === undefined) return false;
  const hasLandedName = moved.work.files.get(from)?.laterPath === moved.file.path;
  // The integration branch has made the same rename, and the other side builds on that.
  if (hasLandedName && other.file.change?.kind !== 'added') return true;
  return other.file.path !== moved.file.path || other.file.change?.renamedFrom === from;
}

/** A verdict on the name, whatever the content. One side has given the file the name `to`. */
function gradeNames(to: string, other: Change | undefined): Grade | undefined {
  // On a base that has the rename, a new file at the old name keeps git from seeing it.
  if (other?.kind === 'added') return { kind: 'same-file', reason: 'different-bases' };
  if (other?.kind !== 'deleted' || other.renamedTo?.path === to) return undefined;
  if (other.renamedTo) return { kind: 'conflict', reason: 'two-names' };
  // Its new name is hidden, or not known.
  return other.renamed ? undefined : { kind: 'conflict', reason: 'rename-against-delete' };
}

/** git's limit is half of the bytes, for which a third of the lines leaves room. */
function isRewritten(change: Change | undefined): boolean {
  if (change?.kind !== 'modified') return false;
  const { hunks, lineCount = Number.POSITIVE_INFINITY } = change;
  const sizes = hunks?.map(([start, end, added]) => Math.max(end - start, added));
  return !sizes || sizes.reduce((sum, size) => sum + size, 0) > lineCount / 3;
}

/** On a base that has the rename, git no longer sees it once the file is too unlike the old one. */
export function hidesRename({ change }: WorkFile, other: WorkFile): boolean {
  return change?.renamedTo?.path === (other.laterPath ?? other.path) && isRewritten(other.change);
}

function judgeVersions(a: FileInWork, b: FileInWork, facts: Facts): Grade | undefined {
  if (isComparedElsewhere(a, b) || isComparedElsewhere(b, a)) return undefined;
  const actor = a.file.change?.renamedTo ? 0 : 1;
  const [renamer, other] = actor === 0 ? [a, b] : [b, a];
  const renamedTo = renamer.file.change?.renamedTo?.path;
  if (renamedTo === undefined) return gradeContent(a, b, facts);

  if (hidesRename(renamer.file, other.file))
    return { kind: 'same-file', reason: 'different-bases' };
  const grade = gradeNames(renamedTo, other.file.change) ?? gradeContent(a, b, facts);
  const isOneSided = other.file.change?.renamedTo?.path !== renamedTo;
  if (!isOneSided || grade.reason === 'rebase-first') return grade;
  return { ...grade, reason: grade.reason ?? 'renamed', actor, renamedTo };
}

function versionsOf({ work, file }: FileInWork): FileInWork[] {
  return [file, ...(file.change?.earlier ?? []).map((change) => ({ ...file, change }))].map(
    (one) => ({ work, file: one }),
  );
}

/** Whichever version is pushed is the one that is merged, so the worst pair counts. */
function judge(a: FileInWork, b: FileInWork, facts: Facts): Grade | undefined {
  const grades = versionsOf(a).flatMap((mine) =>
    versionsOf(b).flatMap((theirs) => judgeVersions(mine, theirs, facts) ?? []),
  );
  const [onDisk] = grades;
  const trouble = grades.filter(({ kind }) => compareKinds(kind, 'apart') < 0);
  return trouble.sort((x, y) => compareKinds(x.kind, y.kind))[0] ?? onDisk;
}

export const lines: Detector = {
  name: 'lines',
  keysOf: ({ path, laterPath }) => (laterPath === undefined ? [path] : [path, laterPath]),
  judge,
};
